// `guards=minimal` carries an element that a prologue resets, so the reset needs no guard.

// RUN: polyperfect-opt %s --affine-loop-perfection="guards=minimal distinct-args strict validate" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// Arguments that may overlap could see the reset.
// RUN: polyperfect-opt %s --affine-loop-perfection="guards=minimal" | FileCheck %s --check-prefix=ALIAS
// ALIAS-LABEL: @row_sums
// ALIAS-NOT:     iter_args
// ALIAS:         affine.if

func.func private @observe()

// CHECK-LABEL: @row_sums(
// CHECK-SAME:    %[[ZERO:[^:]*]]: i32
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.for {{.*}} iter_args(%{{.*}} = %[[ZERO]], %{{.*}} = %[[ZERO]])
// CHECK-NOT:         affine.if
// CHECK:           } {tag}
func.func @row_sums(%zero: i32, %A: memref<4x8xi32>, %sums: memref<4xi32>, %previous: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    affine.store %zero, %sums[%i] : memref<4xi32>
    affine.store %zero, %previous[%i] : memref<4xi32>
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<4x8xi32>
      %old = affine.load %sums[%i] : memref<4xi32>
      %older = affine.load %previous[%i] : memref<4xi32>
      %both = arith.addi %old, %older : i32
      %new = arith.addi %both, %a : i32
      affine.store %new, %sums[%i] : memref<4xi32>
      affine.store %old, %previous[%i] : memref<4xi32>
    } {tag}
  }
  return
}

// CHECK-LABEL: @row_may_be_empty
// CHECK-NOT:     iter_args
// CHECK:         return
func.func @row_may_be_empty(%zero: i32, %n: index, %sums: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    affine.store %zero, %sums[%i] : memref<4xi32>
    affine.for %j = 0 to %n {
      %old = affine.load %sums[%i] : memref<4xi32>
      %new = arith.addi %old, %old : i32
      affine.store %new, %sums[%i] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: @read_through_another_subscript
// CHECK-NOT:     iter_args
// CHECK:         return
func.func @read_through_another_subscript(%zero: i32, %sums: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    affine.store %zero, %sums[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      %old = affine.load %sums[%i] : memref<4xi32>
      %other = affine.load %sums[%j] : memref<4xi32>
      %new = arith.addi %old, %other : i32
      affine.store %new, %sums[%i] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: @seen_by_a_call
// CHECK-NOT:     iter_args
// CHECK:         return
func.func @seen_by_a_call(%zero: i32, %sums: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    affine.store %zero, %sums[%i] : memref<4xi32>
    func.call @observe() : () -> ()
    affine.for %j = 0 to 4 {
      %old = affine.load %sums[%i] : memref<4xi32>
      %new = arith.addi %old, %old : i32
      affine.store %new, %sums[%i] : memref<4xi32>
    }
  }
  return
}

// The guard of the count stays, so there is nothing to gain.
// CHECK-LABEL: @shared_guard
// CHECK-NOT:     iter_args
// CHECK:         return
func.func @shared_guard(%zero: i32, %sums: memref<4xi32>, %count: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %seen = affine.load %count[0] : memref<4xi32>
    %more = arith.addi %seen, %zero : i32
    affine.store %more, %count[0] : memref<4xi32>
    affine.store %zero, %sums[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      %old = affine.load %sums[%i] : memref<4xi32>
      %new = arith.addi %old, %old : i32
      affine.store %new, %sums[%i] : memref<4xi32>
    }
  }
  return
}
