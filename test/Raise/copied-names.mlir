// A statement that also runs in a nest for its orphans has its name only once.

// RUN: polyperfect-opt %s --affine-loop-perfection='empty-loops=split distinct-args' \
// RUN:   | FileCheck %s --implicit-check-not=loop_name

// CHECK: } {loop_name = "clear", unroll = 0 : i32}
// CHECK: } {unroll = 0 : i32}
func.func @orphans(%x: memref<8x2xi32>, %y: memref<8x8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.for %k = 0 to 2 {
      affine.store %v, %x[%i, %k] : memref<8x2xi32>
    } {loop_name = "clear", unroll = 0 : i32}
    affine.for %j = affine_map<(i) -> (i)>(%i) to 5 {
      affine.store %v, %y[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
