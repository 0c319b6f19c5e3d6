// out[i] = base[i] + the sum of the entries of row i left of the diagonal.
// The inner loop is empty for row 0, whose result must still be stored.
func.func @running_total(%n: index, %table: memref<?x?xf32>,
                         %base: memref<?xf32>, %out: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %start = affine.load %base[%i] : memref<?xf32>
    %total = affine.for %j = 0 to affine_map<(i) -> (i)>(%i)
        iter_args(%sum = %start) -> f32 {
      %entry = affine.load %table[%i, %j] : memref<?x?xf32>
      %next = arith.addf %sum, %entry : f32
      affine.yield %next : f32
    }
    affine.store %total, %out[%i] : memref<?xf32>
  }
  return
}
