func.func @prefix_sums(%x: memref<?xi32>, %sums: memref<?xi32>, %n: index) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.if affine_set<(j) : (j == 0)>(%j) {
        affine.store %zero, %sums[%i] : memref<?xi32>
      }
      %term = affine.load %x[%j] : memref<?xi32>
      %old = affine.load %sums[%i] : memref<?xi32>
      %new = arith.addi %old, %term : i32
      affine.store %new, %sums[%i] : memref<?xi32>
    }
  }
  return
}
