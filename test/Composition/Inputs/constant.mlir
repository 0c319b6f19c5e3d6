// Sizes that a vector of 4 divides, and no output that is written only in part.


func.func @row_sums(%A: memref<8x8xi32>, %y: memref<8xi32>, %start: i32) {
  affine.for %i = 0 to 8 {
    %total = affine.for %j = 0 to 8 iter_args(%sum = %start) -> i32 {
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %next = arith.addi %sum, %a : i32
      affine.yield %next : i32
    }
    affine.store %total, %y[%i] : memref<8xi32>
  }
  return
}

func.func @scale_rows(%A: memref<8x8xf32>, %x: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %factor = affine.load %x[%i] : memref<8xf32>
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      %again = affine.load %A[%i, %j] : memref<8x8xf32>
      %square = arith.mulf %a, %again : f32
      %scaled = arith.mulf %square, %factor : f32
      affine.store %scaled, %A[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

func.func @clear_then_multiply(%A: memref<4x6xi32>, %B: memref<6x8xi32>, %C: memref<4x8xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      affine.store %zero, %C[%i, %j] : memref<4x8xi32>
    }
    affine.for %k = 0 to 6 {
      affine.for %j = 0 to 8 {
        %a = affine.load %A[%i, %k] : memref<4x6xi32>
        %b = affine.load %B[%k, %j] : memref<6x8xi32>
        %product = arith.muli %a, %b : i32
        %old = affine.load %C[%i, %j] : memref<4x8xi32>
        %new = arith.addi %old, %product : i32
        affine.store %new, %C[%i, %j] : memref<4x8xi32>
      }
    }
  }
  return
}
