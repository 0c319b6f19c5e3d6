// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args tile-sizes=4" --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// The position runs on through all rows. Once it is i * n + j, they can be tiled.
// CHECK-LABEL:   @running_position
// CHECK-COUNT-4: affine.for
// CHECK-NOT:     iter_args
func.func @running_position(%A: memref<16x16xi32>, %x: memref<256xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %end = scf.for %i = %c0 to %c9 step %c1 iter_args(%first = %c0) -> index {
    %last = scf.for %j = %c0 to %n step %c1 iter_args(%at = %first) -> index {
      %v = memref.load %A[%j, %i] : memref<16x16xi32>
      memref.store %v, %x[%at] : memref<256xi32>
      %next = arith.addi %at, %c1 : index
      scf.yield %next : index
    }
    scf.yield %last : index
  }
  return %end : index
}

// CHECK-LABEL: @as_bound
// CHECK:         affine.for
// CHECK-NOT:     iter_args
// CHECK:         affine.store
func.func @as_bound(%A: memref<16x16xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %end = scf.for %i = %c0 to %c12 step %c2 iter_args(%length = %c12) -> index {
    scf.for %j = %c0 to %length step %c1 {
      memref.store %v, %A[%i, %j] : memref<16x16xi32>
    }
    %next = arith.subi %length, %c1 : index
    scf.yield %next : index
  }
  return
}
