// y[i] = start + the sum of the entries of row i up to the diagonal.
func.func @lower_sums(%A: memref<8x8xf32>, %y: memref<8xf32>, %start: f32) {
  affine.for %i = 0 to 8 {
    %total = affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) iter_args(%sum = %start) -> f32 {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      %next = arith.addf %sum, %a : f32
      affine.yield %next : f32
    }
    affine.store %total, %y[%i] : memref<8xf32>
  }
  return
}
