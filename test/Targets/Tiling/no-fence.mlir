// Before MLIR 22, no fence survives canonicalization.
// UNSUPPORTED: mlir-22
// RUN: not polyperfect-opt %s --perfect-for-tiling 2>&1 | FileCheck %s -DKIND=error
// RUN: polyperfect-opt %s --perfect-for-tiling=fence=false 2>&1 | FileCheck %s -DKIND=warning

// CHECK: [[KIND]]: tiling this nest may reverse a dependence
func.func @shift(%A: memref<8x8xf32>, %B: memref<8x8xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      affine.store %a, %B[%i, %j] : memref<8x8xf32>
    }
  }
  return
}
