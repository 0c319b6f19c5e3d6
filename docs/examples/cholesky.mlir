// In place: the lower triangle of A becomes L, with A = L * L^T.
func.func @cholesky(%A: memref<32x32xf32>) {
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.for %k = 0 to affine_map<(j) -> (j)>(%j) {
        %left = affine.load %A[%i, %k] : memref<32x32xf32>
        %above = affine.load %A[%j, %k] : memref<32x32xf32>
        %old = affine.load %A[%i, %j] : memref<32x32xf32>
        %term = arith.mulf %left, %above : f32
        %new = arith.subf %old, %term : f32
        affine.store %new, %A[%i, %j] : memref<32x32xf32>
      }
      %sum = affine.load %A[%i, %j] : memref<32x32xf32>
      %pivot = affine.load %A[%j, %j] : memref<32x32xf32>
      %entry = arith.divf %sum, %pivot : f32
      affine.store %entry, %A[%i, %j] : memref<32x32xf32>
    }
    affine.for %k = 0 to affine_map<(i) -> (i)>(%i) {
      %left = affine.load %A[%i, %k] : memref<32x32xf32>
      %old = affine.load %A[%i, %i] : memref<32x32xf32>
      %term = arith.mulf %left, %left : f32
      %new = arith.subf %old, %term : f32
      affine.store %new, %A[%i, %i] : memref<32x32xf32>
    }
    %square = affine.load %A[%i, %i] : memref<32x32xf32>
    %root = math.sqrt %square : f32
    affine.store %root, %A[%i, %i] : memref<32x32xf32>
  }
  return
}
