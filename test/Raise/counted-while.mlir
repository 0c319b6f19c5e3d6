// RUN: polyperfect-opt %s --affine-loop-perfection --verify-diagnostics --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection=flatten -o %t 2> /dev/null
// RUN: %same-result %s %t

// Up and then down, with a sum beside the counter, whose last value is used.
// CHECK-LABEL: @tests_first
// CHECK:         affine.for
// CHECK-NEXT:      affine.for
// CHECK-NOT:     scf.while
func.func @tests_first(%A: memref<16x16xi32>, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %end = scf.while (%i = %c0) : (i32) -> i32 {
    %more = arith.cmpi sle, %i, %n : i32
    scf.condition(%more) %i : i32
  } do {
  ^bb0(%i: i32):
    %row = arith.index_cast %i : i32 to index
    %r:2 = scf.while (%s = %c0, %j = %i) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi sle, %c0, %j : i32
      scf.condition(%more) %j, %s : i32, i32
    } do {
    ^bb0(%j: i32, %s: i32):
      %column = arith.index_cast %j : i32 to index
      %v = memref.load %A[%row, %column] : memref<16x16xi32>
      %sum = arith.subi %v, %s : i32
      %next = arith.subi %j, %c2 : i32
      scf.yield %sum, %next : i32, i32
    }
    %both = arith.addi %r#0, %r#1 : i32
    memref.store %both, %A[%row, %row] : memref<16x16xi32>
    %next = arith.addi %i, %c1 : i32
    scf.yield %next : i32
  }
  return %end : i32
}

// The body runs once even for i = 0.
// CHECK-LABEL: @tests_last
// CHECK:         affine.for
// CHECK-NEXT:      affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0 + 1)>
func.func @tests_last(%A: memref<8x8xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %r:2 = scf.while (%j = %c0) : (index) -> (index, i32) {
      %old = memref.load %A[%i, %j] : memref<8x8xi32>
      memref.store %v, %A[%j, %i] : memref<8x8xi32>
      %next = arith.addi %j, %c1 : index
      %more = arith.cmpi slt, %next, %i : index
      scf.condition(%more) %next, %old : index, i32
    } do {
    ^bb0(%j: index, %unused: i32):
      scf.yield %j : index
    }
    memref.store %r#1, %A[%i, %c0] : memref<8x8xi32>
  }
  return
}

// For m = 0 the count would wrap around, but the guard fails.
// CHECK-LABEL: @guarded
// CHECK-NOT:     scf.while
func.func @guarded(%x: memref<16xi32>, %m: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    affine.store %v, %x[%i] : memref<16xi32>
    %any = arith.cmpi ne, %m, %c0 : index
    scf.if %any {
      %r = scf.while (%j = %m) : (index) -> index {
        %old = memref.load %x[%j] : memref<16xi32>
        %next = arith.subi %j, %c1 : index
        memref.store %old, %x[%next] : memref<16xi32>
        %more = arith.cmpi ne, %next, %c0 : index
        scf.condition(%more) %next : index
      } do {
      ^bb0(%j: index):
        scf.yield %j : index
      }
    }
  }
  return
}

// From 120 the counter passes 127, and meets the bound from below.
// CHECK-LABEL: @meets_after_wrapping
// CHECK-NOT:     scf.while
func.func @meets_after_wrapping(%x: memref<4xi8>, %end: i8) {
  %c1 = arith.constant 1 : i8
  %from = arith.constant 120 : i8
  affine.for %i = 0 to 4 {
    %r = scf.while (%j = %from) : (i8) -> i8 {
      %more = arith.cmpi ne, %j, %end : i8
      scf.condition(%more) %j : i8
    } do {
    ^bb0(%j: i8):
      %old = affine.load %x[%i] : memref<4xi8>
      %new = arith.subi %j, %old : i8
      affine.store %new, %x[%i] : memref<4xi8>
      %next = arith.addi %j, %c1 : i8
      scf.yield %next : i8
    }
    affine.store %r, %x[3 - %i] : memref<4xi8>
  }
  return
}

// CHECK-LABEL: @steps_over_the_end
// CHECK:         scf.while
func.func @steps_over_the_end(%x: memref<4xi8>) {
  %c0 = arith.constant 0 : i8
  %c3 = arith.constant 3 : i8
  %end = arith.constant 127 : i8
  affine.for %i = 0 to 4 {
    // expected-remark @below {{as its counter may wrap around before it reaches its bound}}
    %r = scf.while (%j = %c0) : (i8) -> i8 {
      %more = arith.cmpi slt, %j, %end : i8
      scf.condition(%more) %j : i8
    } do {
    ^bb0(%j: i8):
      %next = arith.addi %j, %c3 : i8
      scf.yield %next : i8
    }
    affine.store %r, %x[%i] : memref<4xi8>
  }
  return
}
