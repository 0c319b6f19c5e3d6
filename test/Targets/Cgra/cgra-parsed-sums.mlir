// RUN: polyperfect-opt %s --perfect-for-cgra=strict -o %t 2> /dev/null
// RUN: polyperfect-opt %t --check-cgra-contract=strict -o /dev/null

// The padding must still suffice once the sum in the subscript has been printed and parsed.
func.func @rotate(%B: memref<32x32xf32>, %s: memref<f32>, %n: index, %x: f32, %y: f32) {
  affine.for %i = -1 to 7 {
    affine.for %j = 0 to affine_map<(i) -> (2 * i + 2)>(%i) step 2 {
      affine.store %x, %B[%i + 1, %j] : memref<32x32xf32>
      %old = affine.load %B[(%i + symbol(%n) - %j + 15) mod 32, %i + 1] : memref<32x32xf32>
      %new = arith.subf %old, %y : f32
      affine.store %new, %B[(%i + symbol(%n) - %j + 15) mod 32, %i + 1] : memref<32x32xf32>
      %sum = affine.load %s[] : memref<f32>
      %next = arith.subf %sum, %y : f32
      affine.store %next, %s[] : memref<f32>
    }
  }
  return
}
