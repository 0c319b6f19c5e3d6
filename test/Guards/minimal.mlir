// RUN: polyperfect-opt %s --mlir-print-local-scope \
// RUN:   --affine-loop-perfection='guards=minimal distinct-args validate report=%t.html' | FileCheck %s
// RUN: grep -q 'yes, among all guards' %t.html
// RUN: polyperfect-opt %s --affine-loop-perfection=guards=minimal -o %t.mlir
// RUN: %same-result %s %t.mlir

// The count does not depend on the row's work, so it joins the epilogue.
// CHECK-LABEL: func @placement
// CHECK:         affine.for %{{.*}} = 0 to 5
// CHECK:         affine.if
// CHECK-NOT:     affine.if
func.func @placement(%A: memref<8xi32>, %count: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    %old = affine.load %count[0] : memref<8xi32>
    %new = arith.addi %old, %x : i32
    affine.store %new, %count[0] : memref<8xi32>
    affine.for %j = 0 to 5 {
      %a = affine.load %A[%j] : memref<8xi32>
      %b = arith.addi %a, %x : i32
      affine.store %b, %A[%j] : memref<8xi32>
    }
    %last = affine.load %A[%i] : memref<8xi32>
    %twice = arith.addi %last, %last : i32
    affine.store %twice, %A[%i] : memref<8xi32>
  }
  return
}

// With an iteration before the loop, the body is the `else` of the prologue.
// CHECK-LABEL: func @padding
// CHECK:         affine.for %{{.*}} = -1 to
// CHECK-NEXT:      affine.if
// CHECK:           else
// CHECK-NOT:     affine.if
func.func @padding(%n: index, %A: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %A[%i] : memref<8xi32>
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i] : memref<8xi32>
      %b = arith.addi %a, %x : i32
      affine.store %b, %A[%i] : memref<8xi32>
    }
  }
  return
}

// The first sibling runs where `j = 1 and k = 0`, which is `j + 2 * k = 1`.
// CHECK-LABEL: func @search
// CHECK:         affine.if affine_set<(d0, d1) : (d0 + d1 * 2 - 1 == 0)>
func.func @search(%A: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 3 {
      affine.if affine_set<(j) : (j - 1 == 0)>(%j) {
        affine.for %k = 0 to 1 {
          affine.store %x, %A[0] : memref<8xi32>
        }
      }
      affine.for %k = 0 to 8 {
        %a = affine.load %A[%k] : memref<8xi32>
        %b = arith.addi %a, %x : i32
        affine.store %b, %A[%k] : memref<8xi32>
      }
    }
  } {polyperfect.options = "siblings=concatenate"}
  return
}
