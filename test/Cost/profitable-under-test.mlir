// A test on data runs the nest under it half of the time, before and after it is perfected.
// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args profitable" -o /dev/null 2>&1 | FileCheck %s

// Eight launches of 8 iterations become one of 64, in half of the 2 runs.
// CHECK: the input takes 192; with the nest inside them perfected, it takes 144
func.func @rows(%A: memref<8x8xi32>, %y: memref<8xi32>, %wanted: i1, %v: i32) {
  affine.for %t = 0 to 2 {
    scf.if %wanted {
      affine.for %i = 0 to 8 {
        affine.store %v, %y[%i] : memref<8xi32>
        affine.for %j = 0 to 8 {
          affine.store %v, %A[%i, %j] : memref<8x8xi32>
        }
      }
    }
  }
  return
}
