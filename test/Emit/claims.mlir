// An attribute that makes a claim stays only on a loop for which it still holds.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection="strict siblings=concatenate" --verify-diagnostics \
// RUN:   --mlir-print-local-scope | FileCheck %s --implicit-check-not=parallel --implicit-check-not=trip_count

// The outer loop's iterations do what they did.
// CHECK-LABEL: @outer
// CHECK:       } {parallel, trip_count = 4 : i64}
func.func @outer(%A: memref<4x5xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %A[%i, 4] : memref<4x5xi32>
    affine.for %j = 0 to 4 {
      affine.store %v, %A[%i, %j] : memref<4x5xi32>
    }
  } {parallel, trip_count = 4}
  return
}

// The first iteration now writes what the others read.
// CHECK-LABEL: @gains_a_prologue
func.func @gains_a_prologue(%A: memref<4x5xi32>, %v: i32) {
  // expected-remark @below {{attribute 'parallel' dropped: it might not hold for the new loop}}
  affine.for %i = 0 to 4 {
    affine.store %v, %A[%i, 4] : memref<4x5xi32>
    affine.for %j = 0 to 4 {
      %a = affine.load %A[%i, 4] : memref<4x5xi32>
      affine.store %a, %A[%i, %j] : memref<4x5xi32>
    } {parallel}
  }
  return
}

// LLVM would take the sunk store, and the loads that follow it, for independent.
#group = #llvm.access_group<id = distinct[0]<>>
// CHECK-LABEL: @access_group
func.func @access_group(%p: !llvm.ptr, %v: i32) {
  // expected-remark @below {{attribute 'loop_annotation' dropped}}
  affine.for %i = 0 to 4 {
    llvm.store %v, %p {access_groups = [#group]} : i32, !llvm.ptr
    affine.for %j = 0 to 4 {
      %a = llvm.load %p {access_groups = [#group]} : !llvm.ptr -> i32
    } {loop_annotation = #llvm.loop_annotation<parallelAccesses = #group>}
  }
  return
}

// CHECK-LABEL: @longer
func.func @longer(%x: memref<8xi32>, %v: i32) {
  // expected-remark @below {{attribute 'trip_count' dropped}}
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 3 {
      affine.store %v, %x[%j] : memref<8xi32>
    } {trip_count = 3}
    affine.for %j = 0 to 3 {
      affine.store %v, %x[%j + %i] : memref<8xi32>
    } {trip_count = 3}
  }
  return
}

// CHECK-LABEL: @disagree
// CHECK:       } {bank = 0 : i64}
func.func @disagree(%x: memref<8xi32>, %v: i32) {
  // expected-remark @below {{attribute 'bank = 1 : i64' dropped}}
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 3 {
      affine.store %v, %x[%j] : memref<8xi32>
    } {bank = 0}
    affine.for %j = 0 to 3 {
      affine.store %v, %x[%j + %i] : memref<8xi32>
    } {bank = 1}
  }
  return
}
