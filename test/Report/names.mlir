// Names from the input stay text, and bytes that are no UTF-8 are replaced.

// RUN: polyperfect-opt %s --affine-loop-perfection=report=%t.html -o /dev/null
// RUN: %python %S/read_page.py text %t.html | FileCheck %s --check-prefix=HTML
// RUN: polyperfect-opt %s --affine-loop-perfection=report=%t.json -o /dev/null
// RUN: %python -m json.tool %t.json | FileCheck %s --check-prefix=JSON

// HTML: Nest 1 in @<b>größe</b> &amp; "x": perfected
// HTML-NEXT: <i>
// HTML-NEXT: .c:3:4: made 1 perfect nest
// HTML: note = "</pre><u>"

// JSON: "name": "<b>gr\u00f6\u00dfe</b> &amp; \"x\""
// JSON: "file": "<i>\ufffd\n.c"
func.func @"<b>größe</b> &amp; \"x\""(%a: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    affine.store %i, %a[%i] {note = "</pre><u>"} : memref<4xindex>
    affine.for %j = 0 to 4 {
      affine.store %j, %a[%i] : memref<4xindex>
    }
  } loc("<i>\FF\0A.c":3:4)
  return
}
