// Each cell takes the mean of the new values above it and to its left.
func.func @relax(%grid: memref<1000x1000xf64>, %half: f64) {
  affine.for %i = 1 to 1000 {
    affine.for %j = 1 to 1000 {
      %above = affine.load %grid[%i - 1, %j] : memref<1000x1000xf64>
      %left = affine.load %grid[%i, %j - 1] : memref<1000x1000xf64>
      %sum = arith.addf %above, %left : f64
      %mean = arith.mulf %sum, %half : f64
      affine.store %mean, %grid[%i, %j] : memref<1000x1000xf64>
    }
  }
  return
}
