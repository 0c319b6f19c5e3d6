// Each tree becomes one loop, which divides nothing.

// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{\.for |\.while|div|mod |rem[su]i}}'
// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all flatten strict' -o %t
// RUN: %{check} < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s -o %t \
// RUN:   --affine-loop-perfection='loops=all flatten strict guard-op=select'
// RUN: %{check} < %t
// RUN: %same-result %s %t

func.func private @pop() -> i32
func.func private @push(i32)

// The body of a chain needs no guard.
// CHECK-LABEL: @row_sums
// CHECK:      affine.for %{{.*}} = 0 to 21
// CHECK-NOT:    scf.if
// CHECK:        memref.load
// CHECK:        scf.if
// CHECK-NEXT:     memref.store
func.func @row_sums(%x: memref<3x7xi32>, %y: memref<3xi32>, %first: i32) {
  affine.for %i = 0 to 3 {
    %s = affine.for %j = 0 to 7 iter_args(%a = %first) -> i32 {
      %v = affine.load %x[%i, %j] : memref<3x7xi32>
      %b = arith.addi %a, %v : i32
      affine.yield %b : i32
    }
    affine.store %s, %y[%i] : memref<3xi32>
  }
  return
}

// 0 + 1 + 1 + 2 + 2 + 3 iterations, and one trip for the empty row.
// CHECK-LABEL: @strided_triangle
// CHECK:      affine.for %{{.*}} = 0 to 10
func.func @strided_triangle() {
  affine.for %i = 0 to 6 {
    %v = func.call @pop() : () -> i32
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) step 2 {
      %k = arith.index_cast %j : index to i32
      %w = arith.addi %v, %k : i32
      func.call @push(%w) : (i32) -> ()
    }
    func.call @push(%v) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @siblings
// CHECK:      scf.while
func.func @siblings(%m: index, %n: index, %first: i32) -> (i32, i32) {
  %r:2 = affine.for %t = 0 to %m iter_args(%a = %first, %b = %first) -> (i32, i32) {
    %p = affine.for %i = 0 to 2 iter_args(%c = %a) -> i32 {
      %q = affine.for %j = affine_map<(t) -> (t)>(%t) to %n iter_args(%d = %c) -> i32 {
        %v = func.call @pop() : () -> i32
        %e = arith.addi %d, %v : i32
        affine.yield %e : i32
      }
      affine.yield %q : i32
    }
    %between = arith.muli %p, %b : i32
    affine.for %k = 0 to %n {
      func.call @push(%between) : (i32) -> ()
    }
    affine.yield %between, %a : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: @branches
// CHECK:      scf.while
func.func @branches(%x: memref<6xi32>, %n: index) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 6 {
    %v = affine.load %x[%i] : memref<6xi32>
    %positive = arith.cmpi sgt, %v, %zero : i32
    %r = scf.if %positive -> i32 {
      %s = affine.for %j = 0 to %n iter_args(%a = %v) -> i32 {
        %b = arith.addi %a, %v : i32
        affine.yield %b : i32
      }
      scf.yield %s : i32
    } else {
      scf.yield %zero : i32
    }
    affine.if affine_set<(i) : (i - 3 >= 0)>(%i) {
      affine.for %j = 0 to 2 {
        func.call @push(%r) : (i32) -> ()
      }
    }
    affine.store %r, %x[%i] : memref<6xi32>
  }
  return
}

// Two sizes of 16 bits cannot overflow.
// CHECK-LABEL: @small_sizes
// CHECK:      %[[TOTAL:.*]] = arith.muli
// CHECK:      scf.for %{{.*}} = %c0{{.*}} to %[[TOTAL]]
func.func @small_sizes(%m: i16, %n: i16) {
  %c0 = arith.constant 0 : i16
  %c1 = arith.constant 1 : i16
  scf.for %i = %c0 to %m step %c1 : i16 {
    %v = func.call @pop() : () -> i32
    scf.for %j = %c1 to %n step %c1 : i16 {
      func.call @push(%v) : (i32) -> ()
    }
  }
  return
}

// CHECK-LABEL: @sparse_rows
// CHECK:      scf.while
func.func @sparse_rows(%starts: memref<6xi8>, %x: memref<256xi32>, %y: memref<5xi32>) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 5 {
    %p = affine.load %starts[%i] : memref<6xi8>
    %q = affine.load %starts[%i + 1] : memref<6xi8>
    %from = arith.index_castui %p : i8 to index
    %to = arith.index_castui %q : i8 to index
    %s = scf.for %j = %from to %to step %c1 iter_args(%a = %zero) -> i32 {
      %v = memref.load %x[%j] : memref<256xi32>
      %b = arith.addi %a, %v : i32
      scf.yield %b : i32
    }
    affine.store %s, %y[%i] : memref<5xi32>
  }
  return
}

// The step doubles from stage to stage.
// CHECK-LABEL: @stages
// CHECK:      scf.while
func.func @stages(%x: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  affine.for %s = 0 to 4 iter_args(%half = %c1) -> index {
    %whole = arith.addi %half, %half : index
    scf.for %i = %c0 to %c16 step %whole {
      %partner = arith.addi %i, %half : index
      %a = memref.load %x[%i] : memref<16xi32>
      %b = memref.load %x[%partner] : memref<16xi32>
      %c = arith.subi %a, %b : i32
      memref.store %c, %x[%i] : memref<16xi32>
    }
    affine.yield %whole : index
  }
  return
}
