func.func @histogram(%bins: memref<64xindex>, %counts: memref<8xf32>, %weight: f32) {
  affine.for %i = 0 to 64 {
    %bin = affine.load %bins[%i] : memref<64xindex>
    %old = memref.load %counts[%bin] : memref<8xf32>
    %new = arith.addf %old, %weight : f32
    memref.store %new, %counts[%bin] : memref<8xf32>
  }
  return
}
