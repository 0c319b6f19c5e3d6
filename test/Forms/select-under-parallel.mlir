// RUN: polyperfect-opt %s --affine-loop-perfection="loops=affine guard-op=select distinct-args validate" | FileCheck %s

// Each thread owns one cell of the sums, and must not read those of the others. The weights are only read.
// CHECK:      affine.load %arg1
// CHECK:      scf.if
// CHECK-NEXT:   affine.load %arg0
func.func @own_cell(%sums: memref<8xi32>, %weights: memref<8xi32>) {
  affine.parallel (%i) = (0) to (8) {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (i - j == 0)>(%i, %j) {
        %w = affine.load %weights[%j] : memref<8xi32>
        %old = affine.load %sums[%j] : memref<8xi32>
        %new = arith.addi %old, %w : i32
        affine.store %new, %sums[%j] : memref<8xi32>
      }
    }
  }
  return
}
