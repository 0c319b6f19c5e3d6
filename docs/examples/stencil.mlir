// Each step replaces every inner element by the sum of its two neighbours.
func.func @smooth(%steps: index, %n: index, %a: memref<?xf32>, %b: memref<?xf32>) {
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to %n {
      %left = affine.load %a[%i - 1] : memref<?xf32>
      %right = affine.load %a[%i + 1] : memref<?xf32>
      %sum = arith.addf %left, %right : f32
      affine.store %sum, %b[%i] : memref<?xf32>
    }
    affine.for %i = 1 to %n {
      %new = affine.load %b[%i] : memref<?xf32>
      affine.store %new, %a[%i] : memref<?xf32>
    }
  }
  return
}
