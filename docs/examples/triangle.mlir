// For each row, the weighted sum of the entries more than one step before it.
// Rows 0 and 1 have no such entries, but still get a result.
func.func @lagged_sums(%n: index, %weights: memref<?x?xf32>, %x: memref<?xf32>,
                       %sums: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    affine.store %zero, %sums[%i] : memref<?xf32>
    affine.for %j = 0 to affine_map<(i) -> (i - 1)>(%i) {
      %weight = affine.load %weights[%i, %j] : memref<?x?xf32>
      %entry = affine.load %x[%j] : memref<?xf32>
      %sum = affine.load %sums[%i] : memref<?xf32>
      %term = arith.mulf %weight, %entry : f32
      %next = arith.addf %sum, %term : f32
      affine.store %next, %sums[%i] : memref<?xf32>
    }
    %total = affine.load %sums[%i] : memref<?xf32>
    affine.store %total, %x[%i] : memref<?xf32>
  }
  return
}
