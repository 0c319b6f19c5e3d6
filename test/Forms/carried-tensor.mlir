// A tensor cannot restart under a guard and still bufferize in place. An order
// that needs that is not taken.
// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args schedule=isl tile-sizes=2 siblings=concatenate" \
// RUN:   --lower-affine --one-shot-bufferize=bufferize-function-boundaries 2>&1 | FileCheck %s

// CHECK:     remark: nest kept in its original order
// CHECK-NOT: tensor.insert
// CHECK:     return
func.func @fresh_in_each_row(%t: tensor<6xi32>, %A: memref<4x6xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    %unused = affine.for %j = 0 to 6 iter_args(%row = %t) -> tensor<6xi32> {
      %old = tensor.extract %row[%i] : tensor<6xi32>
      affine.store %old, %A[%i, %j] : memref<4x6xi32>
      %next = tensor.insert %v into %row[%j] : tensor<6xi32>
      affine.yield %next : tensor<6xi32>
    }
  }
  return
}
