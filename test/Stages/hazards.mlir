// The inputs on which simple sinking goes wrong.

// RUN: polyperfect-opt %s --affine-loop-perfection=strict --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %t --affine-loop-perfection --mlir-print-local-scope | diff - %t

// CHECK-LABEL: @load_that_is_overwritten
// CHECK:      affine.for %[[J:.*]] = 0 to 6 iter_args(%[[OLD:.*]] = %{{.*}})
// CHECK-NEXT:   affine.if affine_set<(d0) : (-d0 >= 0)>(%[[J]]) -> i32
// CHECK-NEXT:     affine.load
// CHECK:        } else {
// CHECK-NEXT:     affine.yield %[[OLD]]
func.func @load_that_is_overwritten(%A: memref<6x6xi32>) {
  affine.for %i = 0 to 6 {
    %pivot = affine.load %A[%i, 2] : memref<6x6xi32>
    affine.for %j = 0 to 6 {
      %x = affine.load %A[%i, %j] : memref<6x6xi32>
      %y = arith.addi %x, %pivot : i32
      affine.store %y, %A[%i, %j] : memref<6x6xi32>
    }
  }
  return
}

// CHECK-LABEL: @load_that_is_left_alone
// CHECK-NOT:  {{affine.if|iter_args|affine.max}}
// CHECK:      return
func.func @load_that_is_left_alone(%A: memref<16x17xi32>, %n: index) {
  affine.for %i = 0 to 6 {
    %pivot = affine.load %A[%i, 0] : memref<16x17xi32>
    %twice = arith.addi %pivot, %pivot : i32
    affine.for %j = 1 to %n {
      affine.store %twice, %A[%i, %j] : memref<16x17xi32>
    }
  }
  return
}

// CHECK-LABEL: @store_then_load
// CHECK:      affine.if
// CHECK-NEXT:   affine.store
// CHECK-NEXT:   affine.load
func.func @store_then_load(%A: memref<6x6xi32>, %x: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    affine.store %v, %x[%i] : memref<6xi32>
    %back = affine.load %x[%i] : memref<6xi32>
    affine.for %j = 0 to 6 {
      affine.store %back, %A[%j, %i] : memref<6x6xi32>
    }
  }
  return
}

// CHECK-LABEL: @empty_reduction
// CHECK:      affine.for %[[I:.*]] = 0 to 8
// CHECK-NEXT:   affine.for %[[J:.*]] = 0 to affine_map<(d0) -> (d0 + 1)>(%[[I]]) iter_args
// CHECK-NEXT:     affine.if affine_set<(d0, d1) : (d0 - d1 - 1 >= 0)>(%[[I]], %[[J]])
// CHECK:          } else {
// CHECK-NEXT:       affine.store
func.func @empty_reduction(%A: memref<8x8xi32>, %sums: memref<8xi32>, %start: i32) {
  affine.for %i = 0 to 8 {
    %sum = affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) iter_args(%s = %start) -> i32 {
      %x = affine.load %A[%i, %j] : memref<8x8xi32>
      %t = arith.addi %s, %x : i32
      affine.yield %t : i32
    }
    affine.store %sum, %sums[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @never_runs
// CHECK:     affine.store %arg1
// CHECK-NOT: affine.store
func.func @never_runs(%x: memref<8xi32>, %a: i32, %b: i32) {
  affine.for %i = 0 to 8 {
    affine.store %a, %x[%i] : memref<8xi32>
    affine.for %j = 5 to 2 {
      affine.store %b, %x[%j] : memref<8xi32>
    }
  }
  return
}

// CHECK-LABEL: @step_does_not_divide
// CHECK: affine.for %[[J:.*]] = -2 to 9 step 4
// CHECK:   affine.if affine_set<(d0) : (d0 - 6 >= 0)>(%[[J]])
func.func @step_does_not_divide(%A: memref<4x12xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = -2 to 9 step 4 {
      affine.store %v, %A[%i, %j + 2] : memref<4x12xi32>
    }
    %x = affine.load %A[%i, 11] : memref<4x12xi32>
    %y = arith.addi %x, %v : i32
    affine.store %y, %A[%i, 11] : memref<4x12xi32>
  }
  return
}

// "Not first" is a conjunction, so the prologue is in its else branch.
// CHECK-LABEL: @max_and_min
// CHECK:      affine.if affine_set<(d0, d1) : ({{.*}} >= 0, {{.*}} >= 0)>
// CHECK-NEXT: } else {
// CHECK-NEXT:   func.call @observe
func.func private @observe(index)
func.func @max_and_min() {
  affine.for %i = 0 to 9 {
    func.call @observe(%i) : (index) -> ()
    affine.for %j = max affine_map<(d0) -> (0, d0 - 2)>(%i)
        to min affine_map<(d0) -> (9, d0 + 3)>(%i) step 2 {
      func.call @observe(%j) : (index) -> ()
    }
    func.call @observe(%i) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @divisor_not_final
// CHECK:      affine.if affine_set<(d0) : (d0 - 2 >= 0)>
// CHECK-NEXT:   arith.remui
func.func @divisor_not_final(%x: memref<4xi32>, %v: i32) {
  %one = arith.constant 1 : i32
  %start = arith.constant -1 : i32
  affine.for %i = 0 to 4 {
    %count = affine.for %j = 0 to 3 iter_args(%c = %start) -> i32 {
      %next = arith.addi %c, %one : i32
      affine.yield %next : i32
    }
    %rest = arith.remui %v, %count : i32
    affine.store %rest, %x[%i] : memref<4xi32>
  }
  return
}

// MLIR calls a remainder pure, but it must not run when the loop does not.
// CHECK-LABEL: @invariant_remainder
// CHECK-NEXT: affine.for
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     arith.remsi
func.func @invariant_remainder(%x: memref<4xi32>, %a: i32, %b: i32, %n: index) {
  affine.for %i = 0 to %n {
    %rest = arith.remsi %a, %b : i32
    affine.for %j = 0 to 4 {
      affine.store %rest, %x[%j] : memref<4xi32>
    }
  }
  return
}

func.func @recurrences_at_every_level(%x: memref<16xi32>, %n: index, %a: i32, %b: i32) -> (i32, i32) {
  %r:2 = affine.for %i = 0 to %n iter_args(%p = %a, %q = %b) -> (i32, i32) {
    %mixed = arith.xori %p, %q : i32
    %s = affine.for %j = 0 to affine_map<(d0) -> (d0 mod 3)>(%i) iter_args(%t = %mixed) -> i32 {
      %u = affine.for %k = affine_map<(d0) -> (d0)>(%j) to 1 iter_args(%w = %p) -> i32 {
        %loaded = affine.load %x[%i + %k] : memref<16xi32>
        %sum = arith.addi %w, %loaded : i32
        affine.yield %sum : i32
      }
      %product = arith.muli %u, %t : i32
      affine.yield %product : i32
    }
    affine.yield %s, %p : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// A value that is only handed through needs no guard.
// CHECK-LABEL: @handed_through
// CHECK-NOT: affine.if
// CHECK:     return
func.func @handed_through(%A: memref<16x16xi32>, %n: index, %a: i32) -> i32 {
  %r = affine.for %i = 0 to 5 iter_args(%p = %a) -> i32 {
    %row = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
    %s = affine.for %j = 0 to %n iter_args(%t = %p) -> i32 {
      %x = affine.load %A[%row, %j] : memref<16x16xi32>
      %sum = arith.addi %t, %x : i32
      affine.yield %sum : i32
    }
    affine.yield %s : i32
  }
  return %r : i32
}

// The quotient moves before the nest, where its divisor may be 0.
// CHECK-LABEL: @bound_from_the_prologue
// CHECK:      %[[DIVISOR:.*]] = affine.max affine_map<()[s0, s1] -> {{.s1, 1.>...%arg1, %arg2|.s0, 1.>...%arg2, %arg1}}]
// CHECK-NEXT: affine.apply affine_map<()[s0, s1{{.*}}] -> (s{{.}} floordiv s{{.}})>()[{{.*}}%arg1, {{.*}}%[[DIVISOR]]]
func.func @bound_from_the_prologue(%x: memref<16xi32>, %n: index, %m: index, %v: i32) {
  affine.for %i = 0 to %m {
    %share = affine.apply affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%n, %m]
    affine.store %v, %x[%i] : memref<16xi32>
    affine.for %j = 0 to %share {
      %old = affine.load %x[%j] : memref<16xi32>
      %new = arith.addi %old, %v : i32
      affine.store %new, %x[%j] : memref<16xi32>
    }
  }
  return
}

// For %n = 2 the bound is the least int64, on which `bound - j - 1` would wrap.
// CHECK-LABEL: @unsigned_bound
// CHECK: %[[TAMED:.*]] = affine.max affine_map<()[s0] -> (s0, 0)>
// CHECK: affine.if {{.*}}[%[[TAMED]]]
func.func @unsigned_bound(%n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %atLeast2 = arith.maxsi %n, %c2 : index
  %rest = arith.subi %atLeast2, %c4 : index
  %steps = arith.ceildivui %rest, %c2 : index
  %tiles = arith.addi %steps, %c1 : index
  affine.for %i = 0 to 2 {
    func.call @observe(%i) : (index) -> ()
    affine.for %j = 0 to %tiles {
      func.call @observe(%j) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @near_the_limit
// CHECK: affine.if affine_set<(d0) : (d0 - 9223372036854775804 >= 0)>
func.func @near_the_limit() {
  affine.for %i = 0 to 2 {
    affine.for %j = 9223372036854775800 to 9223372036854775805 step 2 {
      func.call @observe(%j) : (index) -> ()
    }
    func.call @observe(%i) : (index) -> ()
  }
  return
}

// The sum is pure, but its operand is defined only under the condition.
func.func @pure_use_of_a_remainder(%x: memref<4xi32>, %a: i32, %b: i32) {
  %zero = arith.constant 0 : i32
  %isSafe = arith.cmpi sgt, %b, %zero : i32
  affine.for %i = 0 to 4 {
    %old = affine.load %x[%i] : memref<4xi32>
    scf.if %isSafe {
      %rest = arith.remui %a, %b : i32
      %sum = arith.addi %old, %rest : i32
      affine.for %j = 0 to 4 {
        affine.store %sum, %x[%j] : memref<4xi32>
      }
    }
  }
  return
}
