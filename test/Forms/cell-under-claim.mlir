// RUN: polyperfect-opt %s --affine-loop-perfection="carry=cell siblings=keep" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// The rows are said to be independent, so they must not share a cell.
// CHECK-NOT: memref.alloca
// CHECK:     affine.for
// CHECK:       memref.alloc()
// CHECK:       memref.dealloc
// CHECK:     } {parallel}
func.func @center(%A: memref<8x8xi32>, %zero: i32) {
  affine.for %i = 0 to 8 {
    %sum = affine.for %j = 0 to 8 iter_args(%part = %zero) -> i32 {
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %next = arith.addi %part, %a : i32
      affine.yield %next : i32
    }
    affine.for %j = 0 to 8 {
      affine.store %sum, %A[%i, %j] : memref<8x8xi32>
    }
  } {parallel}
  return
}
