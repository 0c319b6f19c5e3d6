// For %n = 3 the quotient is 2^63, so the bound is hugely negative and the loop is empty. A guard
// on that bound would wrap. The divisor is unknown, so the division is not a total operation.

// RUN: polyperfect-opt %s --affine-loop-perfection=strict --mlir-print-local-scope | FileCheck %s

// CHECK: %[[COUNT:.*]] = index.add
// CHECK: %[[TAME:.*]] = affine.max affine_map<()[s0] -> (s0, 0)>()[%[[COUNT]]]
// CHECK: affine.if {{.*}}[%[[TAME]]]
func.func @windows(%n: index, %stride: index, %x: memref<?xi32>, %y: memref<4xi32>, %v: i32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %rest = index.sub %n, %c4
  %steps = index.ceildivu %rest, %stride
  %count = index.add %steps, %c1
  affine.for %i = 0 to 4 {
    affine.store %v, %y[%i] : memref<4xi32>
    affine.for %j = 0 to %count {
      affine.store %v, %x[%j] : memref<?xi32>
    }
  }
  return
}
