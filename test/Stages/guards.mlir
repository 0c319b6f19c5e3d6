// DEFINE: %{perfect} = polyperfect-opt %s --mlir-print-local-scope --affine-loop-perfection

// RUN: %{perfect}="distinct-args guards=plain" | FileCheck %s --check-prefix=PLAIN
// RUN: %{perfect}=distinct-args | FileCheck %s --check-prefix=LEAN
// RUN: %{perfect}="distinct-args guards=relaxed" -o %t
// RUN: FileCheck %s --check-prefix=RELAXED < %t
// RUN: %same-result %s %t --distinct-args

func.func private @observe(index)

// PLAIN-LABEL: @simplex
// PLAIN:         affine.if affine_set<(d0, d1, d2) : (-d0 + d1 >= 0, -d1 + d2 >= 0)>
// LEAN-LABEL:  @simplex
// LEAN:          affine.for %[[I:.*]] = 0 to 5
// LEAN:          affine.for %[[J:.*]] = 0
// LEAN:          affine.for %[[K:.*]] = 0
// LEAN:          affine.if affine_set<(d0) : (-d0 >= 0)>(%[[J]])
// LEAN:          affine.if affine_set<(d0, d1) : (-d0 + d1 >= 0)>(%[[I]], %[[K]])
func.func @simplex() {
  affine.for %i = 0 to 5 {
    func.call @observe(%i) : (index) -> ()
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      affine.for %k = 0 to affine_map<(d0) -> (d0 + 1)>(%j) {
        func.call @observe(%k) : (index) -> ()
      }
    }
    func.call @observe(%i) : (index) -> ()
  }
  return
}

// LEAN-LABEL:    @reduction
// LEAN:            affine.if
// RELAXED-LABEL: @reduction
// RELAXED-NOT:     affine.if
// RELAXED:         return
func.func @reduction(%A: memref<4x8xi32>, %sums: memref<4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = 0 to 8 iter_args(%s = %v) -> i32 {
      %a = affine.load %A[%i, %j] : memref<4x8xi32>
      %t = arith.addi %s, %a : i32
      affine.yield %t : i32
    }
    affine.store %sum, %sums[%i] : memref<4xi32>
  }
  return
}

// RELAXED-LABEL: @read_meanwhile
// RELAXED:         affine.if
// RELAXED-NEXT:      affine.store
func.func @read_meanwhile(%x: memref<8xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = 0 to 8 iter_args(%s = %v) -> i32 {
      %a = affine.load %x[%j] : memref<8xi32>
      %t = arith.addi %s, %a : i32
      affine.yield %t : i32
    }
    affine.store %sum, %x[%i] : memref<8xi32>
  }
  return
}

// RELAXED-LABEL: @may_trap
// RELAXED:         affine.if
// RELAXED-NEXT:      arith.divui
func.func @may_trap(%x: memref<4xi32>, %v: i32) {
  %one = arith.constant 1 : i32
  %start = arith.constant -1 : i32
  affine.for %i = 0 to 4 {
    %count = affine.for %j = 0 to 3 iter_args(%c = %start) -> i32 {
      %next = arith.addi %c, %one : i32
      affine.yield %next : i32
    }
    %share = arith.divui %v, %count : i32
    affine.store %share, %x[%i] : memref<4xi32>
  }
  return
}

// A local scalar that each row resets becomes a recurrence.
// LEAN-LABEL:    @local_scalar
// LEAN-NOT:        iter_args
// RELAXED-LABEL: @local_scalar
// RELAXED:         affine.for %{{.*}} = 0 to %arg1 iter_args(%{{.*}} = %arg2)
// RELAXED-NOT:     affine.if
// RELAXED:         return
func.func @local_scalar(%A: memref<4x16xi32>, %n: index, %v: i32) {
  %previous = memref.alloca() : memref<i32>
  affine.for %i = 0 to 4 {
    affine.store %v, %previous[] : memref<i32>
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i, %j] : memref<4x16xi32>
      %p = affine.load %previous[] : memref<i32>
      affine.store %a, %previous[] : memref<i32>
      affine.store %p, %A[%i, %j] : memref<4x16xi32>
    }
  }
  return
}
