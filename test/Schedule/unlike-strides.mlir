// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args schedule=isl" --verify-diagnostics -o %t
// RUN: FileCheck %s < %t

// isl's scheduler would take minutes, so the nest is perfected in its own order.
// CHECK:      affine.for
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.for
func.func @shuffle(%A: memref<700000xi32>, %zero: i32) {
  // expected-remark @below {{a dependence has more than 2 unlike strides}}
  affine.for %i = 0 to 80 {
    affine.store %zero, %A[%i * 7387] : memref<700000xi32>
    affine.for %j = 0 to 83 {
      affine.for %k = 0 to 89 {
        %a = affine.load %A[%k * 6640 + %i * 83 + %j] : memref<700000xi32>
        affine.store %a, %A[%i * 7387 + %j * 89 + %k] : memref<700000xi32>
      }
    }
  }
  return
}
