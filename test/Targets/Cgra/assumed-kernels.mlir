// A kernel gets what its host knows of the sizes that it passes, so its inner
// loop is not widened. Launches are dear, so that it has two loops.
// RUN: polyperfect-opt %s \
// RUN:   --perfect-for-cgra="distinct-args schedule=original launch-cycles=2000 validate assume=all>=1" \
// RUN:   | FileCheck %s --implicit-check-not=affine.max

// CHECK: func.func private @wedge_kernel0
// CHECK: affine.for
// CHECK: affine.for
// CHECK: func.func @wedge(
func.func @wedge(%n: index, %m: index, %A: memref<?x?xf32>, %C: memref<?x?xf32>, %x: f32) {
  affine.for %t = 0 to %n {
    affine.for %i = 0 to affine_map<(t) -> (t)>(%t) {
      %sum = affine.for %j = 0 to %m iter_args(%old = %x) -> f32 {
        %term = affine.load %A[%i, %j] : memref<?x?xf32>
        %new = arith.addf %old, %term : f32
        affine.yield %new : f32
      }
      affine.store %sum, %C[%t, %i] : memref<?x?xf32>
    }
  }
  return
}
