// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args siblings=concatenate" | FileCheck %s

// CHECK-LABEL: @both_loops_keep_their_options
// CHECK:       } {first, polyperfect.options = "guard-op=scf distinct-args=false", second}
func.func @both_loops_keep_their_options(%x: memref<4xi32>, %y: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 4 {
      affine.store %v, %x[%j] : memref<4xi32>
    } {first, polyperfect.options = "guard-op=scf"}
    affine.for %j = 0 to 6 {
      affine.store %v, %y[%j] : memref<6xi32>
    } {second, polyperfect.options = "distinct-args=false"}
  }
  return
}

// CHECK-LABEL: @the_weaker_promise_wins
// CHECK:       } {polyperfect.options = "distinct-args=false"}
func.func @the_weaker_promise_wins(%x: memref<4xi32>, %y: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 4 {
      affine.store %v, %x[%j] : memref<4xi32>
    } {polyperfect.options = "distinct-args"}
    affine.for %j = 0 to 6 {
      affine.store %v, %y[%j] : memref<6xi32>
    } {polyperfect.options = "distinct-args=false"}
  }
  return
}
