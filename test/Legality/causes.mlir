// RUN: polyperfect-opt --affine-perfection-legality=distinct-args --verify-diagnostics %s -o %t
// RUN: %python %S/check_legality.py --distinct-args %s | FileCheck %s
// RUN: polyperfect-opt %s | diff - %t
// CHECK: {{^}}cannot tell: 1; illegal: 7; legal: 4; may be illegal: 1{{$}}

func.func private @next(i32) -> i32

func.func @legal(%A: memref<16x8xi32>, %x: memref<16xi32>, %y: memref<16xi32>, %n: index) {
  // expected-remark @below {{simple sinking is legal for all sizes}}
  affine.for %i = 0 to %n {
    %scale = affine.load %x[%i] : memref<16xi32>
    affine.store %scale, %y[%i] : memref<16xi32>
    affine.for %j = 0 to 8 step 2 {
      affine.store %scale, %A[%i, %j] : memref<16x8xi32>
    }
    %first = affine.load %A[%i, 0] : memref<16x8xi32>
    affine.store %first, %x[%i + 1] : memref<16xi32>
  }
  return
}

func.func @perfect(%A: memref<8x8xi32>, %v: i32) {
  // expected-remark @below {{simple sinking is legal: the band is already perfect}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

func.func @row_zero_is_empty(%L: memref<16x16xi32>, %x: memref<16xi32>, %b: memref<16xi32>, %n: index) {
  // expected-remark @below {{illegal for [arg3] -> {  : arg3 > 0 }; witness arg3 = 1: %arg1[0] ends as}}
  affine.for %i = 0 to %n {
    %rhs = affine.load %b[%i] : memref<16xi32>
    affine.store %rhs, %x[%i] : memref<16xi32>
    // expected-note @below {{empty loop: it has no iteration, so the statements around it are lost in [arg3] -> { [i0 = 0] : arg3 > 0}}
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %l = affine.load %L[%i, %j] : memref<16x16xi32>
      %old = affine.load %x[%i] : memref<16xi32>
      %new = arith.subi %old, %l : i32
      affine.store %new, %x[%i] : memref<16xi32>
    }
  }
  return
}

func.func @uneven_step(%x: memref<16xi32>, %y: memref<4xi32>, %n: index, %v: i32) {
  // expected-remark @below {{illegal for [arg2] -> {  : arg2 <= 0 or ((arg2) mod 2 = 1 and arg2 > 0) }; witness}}
  affine.for %i = 0 to 4 {
    // expected-note @below {{empty loop}}
    // expected-note @below {{step that does not divide the range}}
    affine.for %j = -1 to affine_map<()[n] -> (n - 1)>()[%n] step 2 {
      affine.store %v, %x[%j + 1] : memref<16xi32>
    }
    affine.store %v, %y[%i] : memref<4xi32>
  }
  return
}

func.func @overwritten_load(%x: memref<4xi32>, %n: index) {
  // expected-remark @below {{illegal for [arg1] -> {  : arg1 >= 2 }; witness arg1 = 2}}
  affine.for %i = 0 to 4 {
    // expected-note @below {{overwritten load}}
    %old = affine.load %x[%i] : memref<4xi32>
    affine.for %j = 0 to %n {
      %twice = arith.addi %old, %old : i32
      affine.store %twice, %x[%i] : memref<4xi32>
    }
  }
  return
}

// The partial sums pass through 0, and the final one does not.
func.func @divides_too_early(%y: memref<4xi32>) {
  %one = arith.constant 1 : i32
  %start = arith.constant -1 : i32
  // expected-remark @below {{illegal for all sizes; only the transformed code}}
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = 0 to 3 iter_args(%partial = %start) -> i32 {
      %next = arith.addi %partial, %one : i32
      affine.yield %next : i32
    }
    // expected-note @below {{possible trap}}
    %share = arith.divui %one, %sum : i32
    affine.store %share, %y[%i] : memref<4xi32>
  }
  return
}

func.func @divides_by_a_constant(%A: memref<4x3xi32>, %y: memref<4xi32>) {
  %three = arith.constant 3 : i32
  // expected-remark @below {{legal for all sizes}}
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = 0 to 3 iter_args(%partial = %three) -> i32 {
      %a = affine.load %A[%i, %j] : memref<4x3xi32>
      %next = arith.addi %partial, %a : i32
      affine.yield %next : i32
    }
    %mean = arith.divsi %sum, %three : i32
    affine.store %mean, %y[%i] : memref<4xi32>
  }
  return
}

func.func @repeated_call(%A: memref<4x4xi32>, %v: i32) {
  // expected-remark @below {{illegal for all sizes}}
  affine.for %i = 0 to 4 {
    // expected-note @below {{repeated effect}}
    %w = func.call @next(%v) : (i32) -> i32
    affine.for %j = 0 to 4 {
      affine.store %w, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

// Row 0 loses its store, but row 1 writes the same cell.
func.func @lost_store_is_overwritten(%A: memref<4x4xi32>, %s: memref<i32>, %v: i32) {
  // expected-remark @below {{legal for all sizes}}
  affine.for %i = 0 to 4 {
    affine.store %v, %s[] : memref<i32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

func.func @lost_store_changes_nothing(%A: memref<4x4xi32>, %y: memref<4xi32>) {
  // expected-remark @below {{may be illegal for all sizes; no run confirmed it}}
  affine.for %i = 0 to 4 {
    %same = affine.load %y[%i] : memref<4xi32>
    // expected-note @below {{empty loop}}
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %same, %A[%i, %j] : memref<4x4xi32>
    }
    affine.store %same, %y[%i] : memref<4xi32>
  }
  return
}

// Each band below a fork has its own verdict, given the loops around it.
func.func @bands_below_a_fork(%A: memref<8x8xi32>, %y: memref<8xi32>, %v: i32) {
  // expected-remark @below {{it is not defined for a loop with several child loops}}
  affine.for %t = 1 to 4 {
    // expected-remark @below {{legal for all sizes}}
    affine.for %i = 0 to 8 {
      affine.store %v, %A[%i, 7] : memref<8x8xi32>
      affine.for %j = 0 to affine_map<(t) -> (t)>(%t) {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
    }
    // expected-remark @below {{illegal for all sizes}}
    affine.for %i = 0 to 2 {
      affine.store %v, %y[%t * 2 + %i] : memref<8xi32>
      // expected-note @below {{empty loop}}
      affine.for %j = 1 to affine_map<(t) -> (t)>(%t) {
        affine.store %v, %A[%j, %i] : memref<8x8xi32>
      }
    }
  }
  return
}

func.func @size_that_is_no_argument(%x: memref<?xi32>, %y: memref<4xi32>, %v: i32) {
  %zero = arith.constant 0 : index
  // expected-note @below {{s0 is this value}}
  %n = memref.dim %x, %zero : memref<?xi32>
  // expected-remark @below {{is illegal for [s0] -> {  : s0 = 0 }; witness s0 = 0}}
  affine.for %i = 0 to 4 {
    affine.store %v, %y[%i] : memref<4xi32>
    // expected-note @below {{empty loop}}
    affine.for %j = 0 to %n {
      affine.store %v, %x[%j] : memref<?xi32>
    }
  }
  return
}
