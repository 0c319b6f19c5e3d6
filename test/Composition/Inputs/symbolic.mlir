// Loops that may be empty, or have a negative range.

func.func @substitute(%L: memref<16x16xi32>, %x: memref<16xi32>, %b: memref<16xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %rhs = affine.load %b[%i] : memref<16xi32>
    affine.store %rhs, %x[%i] : memref<16xi32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %l = affine.load %L[%i, %j] : memref<16x16xi32>
      %known = affine.load %x[%j] : memref<16xi32>
      %product = arith.muli %l, %known : i32
      %old = affine.load %x[%i] : memref<16xi32>
      %new = arith.subi %old, %product : i32
      affine.store %new, %x[%i] : memref<16xi32>
    }
  }
  return
}

func.func @shift_odd_columns(%A: memref<16x16xi32>, %x: memref<16xi32>, %n: index, %m: index) {
  affine.for %i = 1 to %n {
    %old = affine.load %x[%i] : memref<16xi32>
    affine.for %j = 1 to %m step 2 {
      affine.store %old, %A[%i, %j] : memref<16x16xi32>
    }
    %twice = arith.addi %old, %old : i32
    affine.store %twice, %x[%i] : memref<16xi32>
  }
  return
}
