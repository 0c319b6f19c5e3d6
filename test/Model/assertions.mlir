// An assertion that dominates a nest is part of its context.
// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %same-result %s %t.mlir

// CHECK-LABEL: @asserted
// CHECK-NOT: affine.max
// CHECK:     return
func.func @asserted(%A: memref<?x?xf32>, %n: i32, %x: f32) {
  %zero = arith.constant 0 : i32
  %positive = arith.cmpi sgt, %n, %zero : i32
  cf.assert %positive, "empty"
  %m = arith.index_cast %n : i32 to index
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// Two sizes are related, in a block that dominates the nest's.
// CHECK-LABEL: @related
// CHECK-NOT: affine.max
// CHECK:     return
func.func @related(%A: memref<?x?xf32>, %k: index, %m: index, %x: f32) {
  %zero = arith.constant 0 : index
  %ordered = arith.cmpi slt, %k, %m : index
  %natural = arith.cmpi sge, %k, %zero : index
  %both = arith.andi %ordered, %natural : i1
  cf.assert %both, "unordered"
  cf.br ^nest
^nest:
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = %k to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// One under a branch, and one that comes later, say nothing.
// CHECK-LABEL: @not_dominating
// CHECK: affine.max
func.func @not_dominating(%A: memref<?x?xf32>, %m: index, %x: f32, %checks: i1) {
  %zero = arith.constant 0 : index
  %positive = arith.cmpi sgt, %m, %zero : index
  scf.if %checks {
    cf.assert %positive, "empty"
  }
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  cf.assert %positive, "empty"
  return
}
