// Each row starts from zero and adds up its entries. A row may have none.
func.func @row_sums(%n: index, %A: memref<8x?xf32>, %sums: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 8 {
    affine.store %zero, %sums[%i] : memref<8xf32>
    affine.for %j = 0 to %n {
      %entry = affine.load %A[%i, %j] : memref<8x?xf32>
      %sum = affine.load %sums[%i] : memref<8xf32>
      %next = arith.addf %sum, %entry : f32
      affine.store %next, %sums[%i] : memref<8xf32>
    }
  }
  return
}
