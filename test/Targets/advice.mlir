// REQUIRES: mlir-22
// A pipeline assumes nothing of the arguments. It says once what the promise would gain.
// RUN: polyperfect-opt %s --perfect-for-tiling -o %t 2>&1 | grep distinct-args | count 1
// RUN: polyperfect-opt %t --affine-loop-tile=tile-size=2 -o %t.tiled
// RUN: %same-result %s %t.tiled
// RUN: polyperfect-opt %s --perfect-for-cgra -o %t 2>&1 | grep distinct-args > %t.advice
// RUN: FileCheck %s --implicit-check-not=remark < %t.advice
// RUN: %same-result %s %t
// CHECK: remark: with the option distinct-args {{.*}} cycles, not

// RUN: polyperfect-opt %s --perfect-for-tiling=distinct-args 2>&1 | not grep distinct-args
// RUN: polyperfect-opt %s --perfect-for-cgra=distinct-args 2>&1 | not grep distinct-args

func.func @row_and_column_sums(%A: memref<12x12xi32>, %x: memref<12xi32>, %y: memref<12xi32>) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 12 {
      %a = affine.load %A[%i, %j] : memref<12x12xi32>
      %old = affine.load %x[%i] : memref<12xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %x[%i] : memref<12xi32>
    }
  }
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 12 {
      %a = affine.load %A[%j, %i] : memref<12x12xi32>
      %old = affine.load %y[%i] : memref<12xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %y[%i] : memref<12xi32>
    }
  }
  return
}
