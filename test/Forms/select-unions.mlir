// Merged stores run under the union of their guards.
// RUN: polyperfect-opt %s --affine-loop-perfection="guard-op=select" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @convex
// CHECK:       %[[TEST:.*]] = arith.cmpi sge, %arg3, %arg4
// CHECK-NOT:   arith.ori
// CHECK:       scf.if %[[TEST]]
func.func @convex(%A: memref<8x8xi32>, %v: i32, %w: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (i - j - 1 >= 0)>(%i, %j) {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
      affine.if affine_set<(i, j) : (i - j == 0)>(%i, %j) {
        affine.store %w, %A[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @other_side
// CHECK:       %[[TEST:.*]] = arith.cmpi sle, %arg4, %c5
// CHECK-NOT:   arith.ori
// CHECK:       scf.if %[[TEST]]
func.func @other_side(%A: memref<8x8xi32>, %v: i32, %w: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (j - 3 >= 0)>(%i, %j) {
      } else {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
      affine.if affine_set<(i, j) : (j - 2 >= 0, 5 - j >= 0)>(%i, %j) {
        affine.store %w, %A[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @gap
// CHECK:       %[[TEST:.*]] = arith.ori
// CHECK:       scf.if %[[TEST]]
func.func @gap(%A: memref<8x8xi32>, %v: i32, %w: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (i - j - 2 >= 0)>(%i, %j) {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
      affine.if affine_set<(i, j) : (i - j == 0)>(%i, %j) {
        affine.store %w, %A[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}

// The second store may not run where its affine guard holds.
// CHECK-LABEL: @data
// CHECK:       %[[TEST:.*]] = arith.ori
// CHECK:       scf.if %[[TEST]]
func.func @data(%A: memref<8x8xi32>, %v: i32, %w: i32, %c: i1) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (i - j - 1 >= 0)>(%i, %j) {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
      affine.if affine_set<(i, j) : (i - j == 0)>(%i, %j) {
        scf.if %c {
          affine.store %w, %A[%i, %j] : memref<8x8xi32>
        }
      }
    }
  }
  return
}
