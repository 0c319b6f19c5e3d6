// A pipeline's own steps drop the claims that they make false, and say so.
// RUN: polyperfect-opt %s --perfect-for-cgra=schedule=original 2>&1 | FileCheck %s

// The inner loop is padded, since the next row needs its results too soon.
// CHECK:     remark: attribute 'trip_count' dropped
// CHECK:     func.func
// CHECK-NOT: trip_count
func.func @short_rows(%x: memref<2xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 2 {
      %old = affine.load %x[%j] : memref<2xi32>
      %new = arith.addi %old, %v : i32
      affine.store %new, %x[%j] : memref<2xi32>
    } {trip_count = 2}
  }
  return
}
