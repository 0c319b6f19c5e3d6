// A parallel loop with a reduction stays outermost, though the loops would be better swapped.
// DEFINE: %{pass} =
// DEFINE: %{check} = polyperfect-opt %s %{pass} -o %t && FileCheck %s < %t && %same-result %s %t
// REDEFINE: %{pass} = --affine-loop-perfection=schedule=pipeline
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-perfection="schedule=isl tile-sizes=2"
// RUN: %{check}
// REDEFINE: %{pass} = --perfect-for-cgra
// RUN: %{check}
// REDEFINE: %{pass} = --perfect-for-tiling
// RUN: %{check}

// CHECK-LABEL: @product_of_sums
// CHECK-NOT:   {{affine|scf}}.for
// CHECK:       {{affine|scf}}.parallel
func.func @product_of_sums(%A: memref<16x16xi32>, %n: index, %start: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %product = scf.parallel (%j) = (%c0) to (%n) step (%c1) init (%start) -> i32 {
    %sum = scf.for %i = %j to %n step %c1 iter_args(%s = %start) -> i32 {
      %a = memref.load %A[%i, %j] : memref<16x16xi32>
      %t = arith.addi %s, %a : i32
      scf.yield %t : i32
    }
    scf.reduce(%sum : i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }
  }
  return %product : i32
}
