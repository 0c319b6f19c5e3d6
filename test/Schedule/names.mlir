// A scop is named after its function and the modules around it. A name stays
// text, and a nest that has no scop keeps its number and gets a remark.

// RUN: polyperfect-opt %s --affine-export-scops=file=%t.json -verify-diagnostics -o /dev/null
// RUN: FileCheck %s < %t.json
// RUN: polyperfect-opt %s --affine-loop-perfection=schedule=%t.json -o /dev/null

module {}

// CHECK: "name": "inner::a \"b\"#0#1"
module @inner {
  func.func @"a \"b\"#0"(%n: index, %a: memref<?xi32>, %value: i32) {
    affine.for %i = 0 to %n {
      // expected-remark @below {{#0 not exported: a bound of this loop is not quasi-affine}}
      affine.for %j = 0 to affine_map<(i)[n] -> (i * n)>(%i)[%n] {
        affine.store %value, %a[%j] : memref<?xi32>
      }
    }
    affine.for %i = 0 to %n {
      affine.store %value, %a[%i] : memref<?xi32>
    }
    // expected-remark @below {{loop not exported: a scop is made of affine.for}}
    scf.for %i = %n to %n step %n {
      memref.store %value, %a[%i] : memref<?xi32>
    }
    return
  }
}
