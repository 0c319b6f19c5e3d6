// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args tile-sizes=4" --verify-diagnostics | FileCheck %s

// CHECK-LABEL:   @one_to_one
// CHECK-COUNT-4: affine.for
!columns = memref<8x?xi32, strided<[1, 8], offset: ?>>
!banks = memref<8x8xi32, affine_map<(i, j) -> (i mod 2, j floordiv 4, i floordiv 2, j mod 4)>>
func.func @one_to_one(%A: !columns, %B: !banks, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %v, %A[%i, %j] : !columns
      affine.store %v, %B[%i, %j] : !banks
    }
  }
  return
}

func.func @rows_overlap(%A: memref<8x8xindex, strided<[7, 1]>>) {
  // expected-remark @below {{nest not tiled}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %i, %A[%i, %j] : memref<8x8xindex, strided<[7, 1]>>
    }
  }
  return
}

func.func @unknown_stride(%A: memref<8x8xindex, strided<[?, 1]>>) {
  // expected-remark @below {{nest not tiled}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %i, %A[%i, %j] : memref<8x8xindex, strided<[?, 1]>>
    }
  }
  return
}

// The promise for two arguments takes nothing from that for the third.
// CHECK-LABEL:   @promises
// CHECK-COUNT-4: affine.for
func.func @promises(%first: memref<8x8xi32>, %second: memref<8x8xi32>, %C: memref<8x8xi32>) {
  %A, %other = memref.distinct_objects %first, %second : memref<8x8xi32>, memref<8x8xi32>
  %B = memref.assume_alignment %other, 4 : memref<8x8xi32>
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %v = affine.load %A[%j, %i] : memref<8x8xi32>
      affine.store %v, %B[%i, %j] : memref<8x8xi32>
      affine.store %v, %C[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
