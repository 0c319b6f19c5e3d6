// After an interchange `op_name` is on the outermost loop, and `rewind` is with `pipeline_ii`.
// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args schedule=pipeline" | FileCheck %s

// CHECK:      } {loop_name = "column", pipeline_ii = 1 : i32, rewind}
// CHECK-NEXT: } {loop_name = "row", op_name = "totals"}
func.func @column_totals(%A: memref<24x24xf32>, %totals: memref<24xf32>) {
  affine.for %j = 0 to 24 {
    affine.for %i = 0 to 24 {
      %a = affine.load %A[%i, %j] : memref<24x24xf32>
      %old = affine.load %totals[%j] : memref<24xf32>
      %new = arith.addf %old, %a : f32
      affine.store %new, %totals[%j] : memref<24xf32>
    } {loop_name = "row", pipeline_ii = 1 : i32, rewind}
  } {loop_name = "column", op_name = "totals"}
  return
}
