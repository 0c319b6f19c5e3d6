// What the branches of a body have in common takes room only once.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original memory-hazards=warn" -o %t 2> /dev/null
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// On the diagonal, d[i] is d[j] and A[i, i] is A[i, j]. The two guards join.
// CHECK-LABEL: @equal_under_the_guard
// CHECK-COUNT-2: affine.load
// CHECK-NOT:   {{affine.load|arith.ori}}
// CHECK:       arith.cmpi sge, %arg2, %arg3
// CHECK-NEXT:  scf.if
// CHECK-NEXT:  affine.store
// CHECK-NOT:   affine.store
// CHECK:       return
func.func @equal_under_the_guard(%A: memref<8x8xi32>, %d: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (i - j - 1 >= 0)>(%i, %j) {
        %a = affine.load %A[%i, %j] : memref<8x8xi32>
        %b = affine.load %d[%j] : memref<8xi32>
        %product = arith.muli %a, %b : i32
        affine.store %product, %A[%i, %j] : memref<8x8xi32>
      }
      affine.if affine_set<(i, j) : (i - j == 0)>(%i, %j) {
        %a = affine.load %A[%i, %i] : memref<8x8xi32>
        %b = affine.load %d[%i] : memref<8xi32>
        %sum = arith.addi %a, %b : i32
        affine.store %sum, %A[%i, %i] : memref<8x8xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @one_subscript_for_two_loads
// CHECK:       %[[NEXT:.*]] = affine.apply
// CHECK:       affine.load %arg0[%[[NEXT]]]
// CHECK:       affine.load %arg1[%[[NEXT]]]
func.func @one_subscript_for_two_loads(%x: memref<9xi32>, %y: memref<9xi32>, %z: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %a = affine.load %x[%i + 1] : memref<9xi32>
    %b = affine.load %y[%i + 1] : memref<9xi32>
    %sum = arith.addi %a, %b : i32
    affine.store %sum, %z[%i] : memref<8xi32>
  }
  return
}

// The first and the last statement compute one value, and the second needs only
// the test that the store's guard leaves open.
// CHECK-LABEL: @one_select_for_three_statements
// CHECK:       %[[DIAGONAL:.*]] = arith.cmpi eq
// CHECK:       %[[VALUE:.*]] = arith.select %[[DIAGONAL]],
// CHECK-NOT:   arith.select
// CHECK:       affine.store %[[VALUE]],
func.func @one_select_for_three_statements(%A: memref<8x8xi32>, %v: i32, %w: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if affine_set<(i, j) : (i - 2 >= 0, i - j - 1 >= 0)>(%i, %j) {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
      affine.if affine_set<(i, j) : (i - 2 >= 0, i - j == 0)>(%i, %j) {
        affine.store %w, %A[%i, %j] : memref<8x8xi32>
      }
      affine.if affine_set<(i, j) : (i - 2 >= 0, j - i - 1 >= 0)>(%i, %j) {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}
