// A recurrence restarts in the body under a new schedule too.
// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args schedule=isl strict" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// CHECK: %[[ANY:.*]] = ub.poison
// CHECK: iter_args(%{{.*}} = %[[ANY]])
func.func @running_difference(%A: memref<6x6xi32>, %B: memref<6x6xi32>, %first: i32) {
  affine.for %i = 0 to 6 {
    %last = affine.for %j = 0 to 6 iter_args(%state = %first) -> i32 {
      %entry = affine.load %A[%i, %j] : memref<6x6xi32>
      %next = arith.subi %entry, %state : i32
      affine.store %next, %B[%i, %j] : memref<6x6xi32>
      affine.yield %next : i32
    }
  }
  return
}
