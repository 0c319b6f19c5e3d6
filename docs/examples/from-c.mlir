// for (int i = 0; i < n; i++) { y[i] = 0; for (int j = 0; j < n; j++) y[i] += A[i * n + j]; }
func.func @row_sums(%size: i32, %A: memref<?xf32>, %y: memref<?xf32>) attributes {llvm.linkage = #llvm.linkage<external>} {
  %zero = arith.constant 0.0 : f32
  %n = arith.index_cast %size : i32 to index
  affine.for %i = 0 to %n {
    affine.store %zero, %y[%i] : memref<?xf32>
    affine.for %j = 0 to %n {
      %a = affine.load %A[%j + %i * symbol(%n)] : memref<?xf32>
      %old = affine.load %y[%i] : memref<?xf32>
      %new = arith.addf %old, %a : f32
      affine.store %new, %y[%i] : memref<?xf32>
    }
  }
  return
}
