// RUN: polyperfect-opt %s --mlir-print-local-scope \
// RUN:   --affine-loop-perfection='siblings=concatenate bounds=rectangular' | FileCheck %s

// The joined loop ends at max(0, m) + 1, so past its first iteration it is
// within m, and the `else` needs no test.
// CHECK-LABEL: func @bound_is_a_maximum
// CHECK:         affine.if
// CHECK-NOT:     affine.if
func.func @bound_is_a_maximum(%m: index, %A: memref<?x4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %A[%i, %j] : memref<?x4xi32>
    }
    affine.for %k = 0 to %m {
      affine.for %j = 0 to 4 {
        affine.store %x, %A[%k, %j] : memref<?x4xi32>
      }
    }
  }
  return
}

// What both branches need is tested once, around them.
// CHECK-LABEL: func @both_branches
// CHECK:         affine.if affine_set<(d0, d1) : (-d0 + d1 >= 0)>
// CHECK-NEXT:      affine.if
// CHECK-NOT:     affine.if
func.func @both_branches(%A: memref<6x6xi32>, %x: i32) {
  affine.for %i = 0 to 6 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 6 {
      affine.store %x, %A[%i, %j] : memref<6x6xi32>
    }
    affine.for %k = 0 to 6 {
      affine.for %j = affine_map<(i) -> (i)>(%i) to 6 {
        affine.store %x, %A[%k, %j] : memref<6x6xi32>
      }
    }
  }
  return
}

// The input's own tests lose what the loops imply.
// CHECK-LABEL: func @tests_of_the_input
// CHECK:         affine.if affine_set<(d0) : (-d0 >= 0)>
// CHECK-NEXT:      affine.store
// CHECK:         affine.if affine_set<(d0, d1) : (d0 - d1 - 2 >= 0)>
// CHECK-NOT:     affine.if
func.func @tests_of_the_input(%A: memref<6x6xi32>, %x: i32, %y: i32) {
  affine.for %i = 1 to 6 {
    %chosen = affine.if affine_set<(i) : (i - 1 >= 0)>(%i) -> i32 {
      affine.store %y, %A[0, 0] : memref<6x6xi32>
      affine.yield %x : i32
    } else {
      affine.yield %y : i32
    }
    affine.store %chosen, %A[%i, 0] : memref<6x6xi32>
    affine.for %j = 0 to 6 {
      affine.if affine_set<(i, j) : (j >= 0, i - j - 2 >= 0, 4 - j >= 0)>(%i, %j) {
        affine.store %x, %A[%i, %j] : memref<6x6xi32>
      }
    }
  }
  return
}
