// DEFINE: %{perfect} = polyperfect-opt %s --mlir-print-local-scope --affine-loop-perfection

// RUN: %{perfect}=distinct-args | FileCheck %s --check-prefix=WIDEN
// RUN: %{perfect}="distinct-args empty-loops=assume-none" | FileCheck %s --check-prefix=ASSUME
// RUN: %{perfect}="distinct-args empty-loops=split" -o %t
// RUN: FileCheck %s --check-prefix=SPLIT < %t
// RUN: %same-result %s %t --distinct-args
// RUN: %{perfect}="distinct-args statements=distribute" -o %t
// RUN: FileCheck %s --check-prefix=APART < %t
// RUN: %same-result %s %t --distinct-args

// RUN: %{perfect}=empty-loops=keep --verify-diagnostics -o %t
// RUN: polyperfect-opt %s --mlir-print-local-scope | diff - %t

// WIDEN-LABEL:  @symbolic
// WIDEN:          %[[AT_LEAST_1:[0-9]+]] = affine.max affine_map<()[s0] -> (1, s0)>
// WIDEN-NEXT:     affine.for
// WIDEN-NEXT:       affine.for %{{.*}} = 0 to %[[AT_LEAST_1]]
// ASSUME-LABEL: @symbolic
// ASSUME-NEXT:    affine.for
// ASSUME-NEXT:      affine.for %{{.*}} = 0 to %arg2
// SPLIT-LABEL:  @symbolic
// SPLIT:          affine.if affine_set<()[s0] : (-s0 >= 0)>()[%[[N:.*]]]
// SPLIT-NEXT:       affine.for
// SPLIT-NEXT:         affine.store
// SPLIT:          affine.for %{{.*}} = 0 to %[[N]]
// APART-LABEL:  @symbolic
// APART-NOT:      affine.if
// APART:          return
func.func @symbolic(%A: memref<4x16xi32>, %x: memref<4xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %x[%i] : memref<4xi32>
    // expected-remark @below {{this loop can be empty, and empty-loops=keep does not allow widening it}}
    affine.for %j = 0 to %n {
      %a = affine.load %x[%i] : memref<4xi32>
      affine.store %a, %A[%i, %j] : memref<4x16xi32>
    }
  }
  return
}

// The pad is capped at the longest trip.
// WIDEN-LABEL: @mostly_empty
// WIDEN:         affine.for %{{.*}} = affine_map<(d0) -> (d0)>(%{{.*}}) to min affine_map<(d0) -> (40, d0 + 8)>
// SPLIT-LABEL: @mostly_empty
// SPLIT-DAG:     affine.for %{{.*}} = 8 to 40
// SPLIT-DAG:     affine.for %{{.*}} = affine_map<(d0) -> (d0)>(%{{.*}}) to 8
func.func @mostly_empty(%A: memref<8x8xi32>, %x: memref<40xi32>, %v: i32) {
  affine.for %i = 0 to 40 {
    affine.store %v, %x[%i] : memref<40xi32>
    // expected-remark @below {{this loop can be empty}}
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to 8 {
      affine.store %v, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// The load is needed only inside, yet the first row of the inner loop is empty.
func.func @needed_later(%x: memref<8xi32>) {
  affine.for %i = 0 to 4 {
    %old = affine.load %x[%i] : memref<8xi32>
    affine.for %j = 0 to 4 {
      // expected-remark @below {{this loop can be empty}}
      affine.for %k = 0 to affine_map<(d0) -> (d0)>(%j) {
        %new = arith.addi %old, %old : i32
        affine.store %new, %x[%j + %k] : memref<8xi32>
      }
    }
  }
  return
}
