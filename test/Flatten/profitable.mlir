// With profitable, a tree is flattened only if that makes it faster.

// RUN: polyperfect-opt %s --affine-loop-perfection='flatten profitable distinct-args' \
// RUN:   --verify-diagnostics | FileCheck %s

// Each short row would cost a launch.
// CHECK-LABEL: @short_rows
// CHECK:      affine.for %{{.*}} = 0 to 200
func.func @short_rows(%x: memref<100x2xi32>, %y: memref<100xi32>, %v: i32) {
  affine.for %i = 0 to 100 {
    affine.store %v, %y[%i] : memref<100xi32>
    affine.for %j = 0 to 2 {
      affine.store %v, %x[%i, %j] : memref<100x2xi32>
    }
  }
  return
}

// Stepping the counters would slow each of the many iterations.
// CHECK-LABEL: @long_rows
// CHECK:      affine.for %{{.*}} = 0 to 2 {
// CHECK:        affine.for %{{.*}} = 0 to 5000 {
func.func @long_rows(%x: memref<2x5000xi32>, %y: memref<2xi32>, %v: i32) {
  // expected-remark @+1 {{nest left as it was}}
  affine.for %i = 0 to 2 {
    affine.store %v, %y[%i] : memref<2xi32>
    affine.for %j = 0 to 5000 {
      affine.store %v, %x[%i, %j] : memref<2x5000xi32>
    }
  }
  return
}
