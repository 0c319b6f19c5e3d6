// A rectangular loop keeps one of its lower bounds. It still takes the step that they
// have in common, and does not visit each integer between.

// RUN: polyperfect-opt %s --affine-loop-perfection="bounds=rectangular strict" --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// CHECK: affine.max
// CHECK: affine.for %{{.*}} = 0 to 4 {
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to %{{.*}} {
// CHECK-NOT: 1000
// CHECK: return
func.func @common_step(%A: memref<8xi32>, %x: memref<4xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %x[%i] : memref<4xi32>
    affine.for %j = max affine_map<(i)[n] -> (i * 1000, n * 1000)>(%i)[%n] to 8000 step 1000 {
      affine.store %v, %A[%j floordiv 1000] : memref<8xi32>
    }
  }
  return
}
