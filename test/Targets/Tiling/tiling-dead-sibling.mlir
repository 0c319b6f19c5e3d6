// A fork that is kept stays a fork, though one of its loops never runs.
// RUN: polyperfect-opt %s --perfect-for-tiling="siblings=keep strict" --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @dead_sibling
// CHECK:         affine.store
// CHECK:         affine.for %{{.*}} = 0 to 8 {
// CHECK:         affine.for %{{.*}} = 0 to 3 {
// CHECK-NEXT:    }
func.func @dead_sibling(%A: memref<4x8xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %A[%i, 0] : memref<4x8xi32>
    affine.for %j = 0 to 8 {
      affine.store %v, %A[%i, %j] : memref<4x8xi32>
    }
    affine.for %j = 0 to 3 {
      affine.for %k = 0 to 0 {
        affine.store %v, %A[%j, %k] : memref<4x8xi32>
      }
    }
  }
  return
}
