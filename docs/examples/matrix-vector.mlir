func.func @multiply(%A: memref<32x32xf32>, %x: memref<32xf32>, %y: memref<32xf32>, %zero: f32) {
  affine.for %i = 0 to 32 {
    affine.store %zero, %y[%i] : memref<32xf32>
    affine.for %j = 0 to 32 {
      %a = affine.load %A[%i, %j] : memref<32x32xf32>
      %b = affine.load %x[%j] : memref<32xf32>
      %product = arith.mulf %a, %b : f32
      %old = affine.load %y[%i] : memref<32xf32>
      %new = arith.addf %old, %product : f32
      affine.store %new, %y[%i] : memref<32xf32>
    }
  }
  return
}
