// Nests come in the order of the text, and each names the one around it.

// RUN: polyperfect-opt %s --affine-loop-perfection='siblings=keep report=%t.json' -o /dev/null
// RUN: FileCheck %s < %t.json

func.func private @use(index)

// CHECK-LABEL: "name": "kept"
// CHECK:       "inside": null
// CHECK-NEXT:  "decision": "already-perfect"
// CHECK:       "inside": 0
// CHECK-NEXT:  "decision": "perfected"
// CHECK:       "code_after": "affine.for %arg1 = 0 to 3 {\n affine.for %arg2 = 0 to 5 {\n affine.if
// CHECK:       "enclosing": true
// CHECK:       "iterations": 30,
// CHECK:       "inside": 0
// CHECK-NEXT:  "decision": "already-perfect"
func.func @kept() {
  affine.for %t = 0 to 2 {
    affine.for %i = 0 to 3 {
      func.call @use(%i) : (index) -> ()
      affine.for %j = 0 to 5 {
        func.call @use(%t) : (index) -> ()
      }
    }
    affine.for %i = 0 to 7 {
    }
  }
  return
}

// The outer nest is rewritten last, so it alone has the result.
// CHECK-LABEL: "name": "rewritten"
// CHECK:       "decision": "perfected"
// CHECK:       "code_after": "affine.for {{.*}} 0 to 3 {{.*}} 0 to 7
// CHECK:       "inside": 0
// CHECK:       "code_after": null
func.func @rewritten() {
  affine.for %s = 0 to 2 {
    func.call @use(%s) : (index) -> ()
    affine.for %t = 0 to 2 {
      affine.for %i = 0 to 3 {
      }
      affine.for %i = 0 to 7 {
      }
    }
  }
  return
}
