// The points of one step are independent, and the steps are not.

// A flat loop mixes the two.
// RUN: polyperfect-opt %s --affine-loop-perfection=flatten 2>&1 | FileCheck %s
// CHECK:     remark: attribute 'independent' dropped
// CHECK:     func.func
// CHECK-NOT: independent

// So does a loop over skewed tiles. The loop within a tile stays in one step.
// RUN: polyperfect-opt %s --affine-loop-perfection="schedule=isl tile-sizes=4" \
// RUN:   | FileCheck %s --check-prefix=TILED --implicit-check-not=independent
// TILED:      affine.store
// TILED-NEXT: } {independent}

func.func @sweep(%A: memref<16x16xi32>) {
  affine.for %t = 1 to 16 {
    affine.for %i = 1 to 15 {
      %left = affine.load %A[%t - 1, %i - 1] : memref<16x16xi32>
      %right = affine.load %A[%t - 1, %i + 1] : memref<16x16xi32>
      %sum = arith.addi %left, %right : i32
      affine.store %sum, %A[%t, %i] : memref<16x16xi32>
    } {independent}
  }
  return
}
