// RUN: polyperfect-opt %s --affine-loop-perfection="guard-op=scf distinct-args" -o %t.scf
// RUN: FileCheck %s --check-prefixes=CHECK,SCF --implicit-check-not=affine.if < %t.scf
// RUN: %same-result %s %t.scf --distinct-args
// RUN: polyperfect-opt %s --affine-loop-perfection="guard-op=select distinct-args" -o %t.select
// RUN: FileCheck %s --check-prefixes=CHECK,SELECT --implicit-check-not=.if < %t.select --implicit-check-not=xori
// RUN: %same-result %s %t.select --distinct-args

#first = affine_set<(j) : (j == 0)>
#inside = affine_set<(j)[n] : (j - 1 >= 0, n - j - 1 >= 0)>

func.func private @observe(i32)

// CHECK-LABEL: @stored_value_is_forwarded
// CHECK:       affine.for %[[I:.*]] = 0
// CHECK-NEXT:    affine.for %[[J:.*]] = 0
// CHECK:           %[[FIRST:.*]] = arith.cmpi eq, %[[J]],
// SCF-NEXT:        scf.if %[[FIRST]]
// SELECT:          %[[OLD:.*]] = affine.load %arg1[%[[I]]]
// SELECT-NEXT:     arith.select %[[FIRST]], %arg2, %[[OLD]]
// SELECT:          affine.store
// SELECT-NEXT:   }
func.func @stored_value_is_forwarded(%A: memref<8x8xi32>, %y: memref<8xi32>, %start: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.if #first(%j) {
        affine.store %start, %y[%i] : memref<8xi32>
      }
      %old = affine.load %y[%i] : memref<8xi32>
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %y[%i] : memref<8xi32>
    }
  }
  return
}

// CHECK-LABEL: @load_that_could_leave_its_buffer
// CHECK:       %[[INSIDE:.*]] = arith.andi
// CHECK:       scf.if %[[INSIDE]] -> (i32)
// CHECK-NEXT:    affine.load
// SELECT:      arith.select %[[INSIDE]]
func.func @load_that_could_leave_its_buffer(%x: memref<16xi32>, %y: memref<16xi32>, %n: index, %edge: i32) {
  affine.for %j = 0 to 16 {
    %v = affine.if #inside(%j)[%n] -> i32 {
      %left = affine.load %x[%j - 1] : memref<16xi32>
      affine.yield %left : i32
    } else {
      affine.yield %edge : i32
    }
    affine.store %v, %y[%j] : memref<16xi32>
  }
  return
}

// CHECK-LABEL: @division_and_call_keep_their_guard
// CHECK:       scf.if
// CHECK-NEXT:    arith.divui
// CHECK-NEXT:    call @observe
func.func @division_and_call_keep_their_guard(%n: index, %v: i32) {
  affine.for %j = 0 to 16 {
    %divisor = arith.index_cast %j : index to i32
    affine.if #inside(%j)[%n] {
      %share = arith.divui %v, %divisor : i32
      func.call @observe(%share) : (i32) -> ()
    }
  }
  return
}

// The cells outside the guard may be read-only, or another thread's.
// CHECK-LABEL: @no_store_to_a_new_cell
// CHECK:       scf.if
// CHECK-NEXT:    affine.store
func.func @no_store_to_a_new_cell(%y: memref<16xi32>, %n: index, %v: i32) {
  affine.for %j = 0 to 16 {
    affine.if #inside(%j)[%n] {
      affine.store %v, %y[%j] : memref<16xi32>
    }
  }
  return
}

// CHECK-LABEL: @both_sides_store_one_cell
// SCF:         scf.if
// SCF:         } else {
// SELECT:      %[[V:.*]] = arith.select
// SELECT-NEXT: affine.store %[[V]]
// SELECT-NEXT: }
func.func @both_sides_store_one_cell(%y: memref<16xi32>, %n: index, %p: i32, %q: i32) {
  affine.for %j = 0 to 16 {
    affine.if #inside(%j)[%n] {
      affine.store %p, %y[%j] : memref<16xi32>
    } else {
      affine.store %q, %y[%j] : memref<16xi32>
    }
  }
  return
}

// CHECK-LABEL: @cells_that_are_sometimes_equal
// SCF:         scf.if
// SELECT:      %[[OLD:.*]] = affine.load %arg0[3]
// SELECT:      arith.select %{{.*}}, %arg3, %[[OLD]]
// SELECT:      scf.if
// SELECT-NEXT:   affine.store %arg3, %arg0
func.func @cells_that_are_sometimes_equal(%x: memref<16xi32>, %y: memref<16xi32>, %n: index, %v: i32) {
  affine.for %j = 0 to 16 {
    affine.if #inside(%j)[%n] {
      affine.store %v, %x[%j] : memref<16xi32>
    }
    %third = affine.load %x[3] : memref<16xi32>
    affine.store %third, %y[%j] : memref<16xi32>
  }
  return
}
