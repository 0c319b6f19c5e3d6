// A nest gets its new order first, and is then flattened.

// RUN: polyperfect-opt %s -o %t --remarks-filter-passed=polyperfect 2>%t.err \
// RUN:   --affine-loop-perfection='flatten strict distinct-args schedule=isl tile-sizes=4'
// RUN: FileCheck %s --implicit-check-not='{{\.for |\.while}}' < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.err
// RUN: %same-result %s %t --distinct-args
// REQUIRES: mlir-22

// REMARK: made 1 flat loop ({{.*}}tile
// Tiles at the edge are short, so no trip is idle.
// CHECK: affine.for %{{.*}} = 0 to 90
func.func @transpose(%x: memref<9x10xi32>, %y: memref<10x9xi32>) {
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 10 {
      %v = affine.load %x[%i, %j] : memref<9x10xi32>
      affine.store %v, %y[%j, %i] : memref<10x9xi32>
    }
  }
  return
}
