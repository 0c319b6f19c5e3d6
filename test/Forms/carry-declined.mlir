// RUN: polyperfect-opt %s --affine-loop-perfection="carry=cell empty-loops=keep" 2>&1 | FileCheck %s
// RUN: not polyperfect-opt %s --affine-loop-perfection="carry=cell empty-loops=keep strict" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT

// The swap must happen in some iteration of the inner loop.
// CHECK:  :[[#@LINE+5]]:5: remark: nest left imperfect: this loop can be empty
// STRICT: :[[#@LINE+4]]:5: error: nest left imperfect: this loop can be empty
// CHECK:  affine.for {{.*}} iter_args
func.func @swap(%y: memref<8xi32>, %n: index, %p: i32, %q: i32) -> i32 {
  %r:2 = affine.for %i = 0 to 4 iter_args(%a = %p, %b = %q) -> (i32, i32) {
    affine.for %j = 0 to %n {
      affine.store %a, %y[%j] : memref<8xi32>
    }
    affine.yield %b, %a : i32, i32
  }
  return %r#0 : i32
}
