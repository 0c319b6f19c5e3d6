// RUN: polyperfect-opt %s --affine-loop-perfection="strict siblings=distribute" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// Upstream's deallocation pipeline takes the scratch that we free, and leaks nothing.
// REQUIRES: mlir-22
// RUN: mlir-opt %t --lower-affine --buffer-deallocation-pipeline --convert-bufferization-to-memref -o %t.freed
// RUN: %same-result %s %t.freed

// The second counter stays within three of the first, and so does the scratch.
// CHECK-LABEL: @sliding_window
// CHECK:       memref.alloc(%{{[0-9]+}}) {bufferization.manual_deallocation} : memref<?x3xi32>
func.func @sliding_window(%A: memref<16x3x4xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.for %w = affine_map<(i) -> (i)>(%i) to affine_map<(i) -> (i + 3)>(%i) {
      %sum = affine.for %k = 0 to 4 iter_args(%s = %v) -> i32 {
        %a = affine.load %A[%i, %w - %i, %k] : memref<16x3x4xi32>
        %t = arith.addi %s, %a : i32
        affine.yield %t : i32
      }
      affine.for %k = 0 to 4 {
        affine.store %sum, %A[%i, %w - %i, %k] : memref<16x3x4xi32>
      }
    }
  }
  return
}

// Nor does it grow with the start of a loop, or with its step.
// CHECK-LABEL: @far_rows
// CHECK:       memref.alloc() {bufferization.manual_deallocation} : memref<4xi32>
func.func @far_rows(%A: memref<4x4xi32>, %v: i32) {
  affine.for %i = 1000000000 to 1004000000 step 1000000 {
    %sum = affine.for %k = 0 to 4 iter_args(%s = %v) -> i32 {
      %a = affine.load %A[%i floordiv 1000000 - 1000, %k] : memref<4x4xi32>
      %t = arith.addi %s, %a : i32
      affine.yield %t : i32
    }
    affine.for %k = 0 to 4 {
      affine.store %sum, %A[%i floordiv 1000000 - 1000, %k] : memref<4x4xi32>
    }
  }
  return
}
