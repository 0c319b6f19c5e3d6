// Chains of tokens part only where the effects of their operations allow it.
// RUN: polyperfect-opt %s --affine-loop-perfection="strict statements=distribute carry=array distinct-args" \
// RUN:   | FileCheck %s --check-prefix=APART
// RUN: polyperfect-opt %s --affine-loop-perfection="strict statements=distribute carry=array" \
// RUN:   | FileCheck %s --check-prefix=TOGETHER

// APART:      affine.for {{.*}} -> (!gpu.async.token) {
// APART-NEXT:   gpu.memset
// APART:      affine.for {{.*}} -> (!gpu.async.token) {
// APART-NEXT:   affine.for
// APART-NEXT:     gpu.memset

// TOGETHER:      affine.for {{.*}} -> (!gpu.async.token, !gpu.async.token) {
// TOGETHER-NEXT:   affine.for
// TOGETHER-NEXT:     affine.if
// TOGETHER-NEXT:       gpu.memset
func.func @two_streams(%x: memref<8xf32>, %y: memref<8xf32>, %v: f32, %ready: !gpu.async.token)
    -> (!gpu.async.token, !gpu.async.token) {
  %done:2 = affine.for %i = 0 to 4 iter_args(%left = %ready, %right = %ready)
      -> (!gpu.async.token, !gpu.async.token) {
    %cleared = gpu.memset async [%left] %x, %v : memref<8xf32>, f32
    %filled = affine.for %j = 0 to 3 iter_args(%after = %right) -> !gpu.async.token {
      %next = gpu.memset async [%after] %y, %v : memref<8xf32>, f32
      affine.yield %next : !gpu.async.token
    }
    affine.yield %cleared, %filled : !gpu.async.token, !gpu.async.token
  }
  return %done#0, %done#1 : !gpu.async.token, !gpu.async.token
}
