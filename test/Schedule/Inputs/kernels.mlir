func.func @smooth(%steps: index, %n: index, %a: memref<64xi32>, %b: memref<64xi32>) {
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to %n {
      %left = affine.load %a[%i - 1] : memref<64xi32>
      %right = affine.load %a[%i + 1] : memref<64xi32>
      %sum = arith.addi %left, %right : i32
      affine.store %sum, %b[%i] : memref<64xi32>
    }
    affine.for %i = 1 to %n {
      %new = affine.load %b[%i] : memref<64xi32>
      affine.store %new, %a[%i] : memref<64xi32>
    }
  }
  return
}

func.func @row_sums(%n: index, %table: memref<64x64xi32>, %sums: memref<64xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    %total = affine.for %j = 0 to affine_map<(i) -> (i)>(%i)
        iter_args(%sum = %zero) -> i32 {
      %entry = affine.load %table[%i, %j] : memref<64x64xi32>
      %next = arith.subi %entry, %sum : i32
      affine.yield %next : i32
    }
    affine.store %total, %sums[%i] : memref<64xi32>
  }
  return
}

func.func @shear(%n: index, %m: index, %a: memref<64x64xi32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %value = affine.load %a[%i, %j + 3] : memref<64x64xi32>
      affine.store %value, %a[%i + 1, %j] : memref<64x64xi32>
    }
  }
  return
}
