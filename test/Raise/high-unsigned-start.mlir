// The start wraps as a signed number, so it is read as data. As an unsigned one
// it is at least 2^31 - 2, and the loop must not count up to there from 0.

// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all strict' -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t
// REQUIRES: mlir-22

// CHECK: %[[LENGTH:.*]] = arith.index_cast %{{.*}} : i32 to index
// CHECK: affine.for %{{.*}} = 0 to 4
// CHECK-NEXT: affine.for %{{.*}} = 0 to %[[LENGTH]]
func.func @near_the_sign_bit(%starts: memref<4xi32>, %n: i32, %x: memref<4xi32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %high = arith.constant 2147483646 : i32
  %length = arith.minui %n, %three : i32
  %end = arith.addi %length, %high : i32
  affine.for %i = 0 to 4 {
    %loaded = affine.load %starts[%i] : memref<4xi32>
    %offset = arith.maxsi %loaded, %zero : i32
    %start = arith.addi %offset, %high : i32
    scf.for unsigned %k = %start to %end step %one : i32 {
      affine.store %k, %x[%i] : memref<4xi32>
    }
  }
  return
}
