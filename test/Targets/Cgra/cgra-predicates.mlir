// Points 9 and 11 of the CGRA contract.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original strict" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// CHECK-LABEL: @each_branch_has_its_own_condition
// CHECK:       scf.if
// CHECK-NEXT:    affine.store
// CHECK-NEXT:  }
// CHECK-NEXT:  %[[SECOND:.*]] = arith.cmpi
// CHECK-NEXT:  scf.if %[[SECOND]]
func.func @each_branch_has_its_own_condition(%A: memref<6x6xi32>, %x: memref<6xi32>, %y: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    affine.store %v, %x[%i] : memref<6xi32>
    affine.for %j = 0 to 6 {
      affine.store %v, %A[%i, %j] : memref<6x6xi32>
    }
    affine.store %v, %y[%i] : memref<6xi32>
  }
  return
}

// CHECK-LABEL: @condition_from_outside
// CHECK:       scf.if %arg2
// CHECK:       %[[COPY:.*]] = arith.andi %arg3,
// CHECK-NEXT:  scf.if %[[COPY]]
func.func @condition_from_outside(%x: memref<6xi32>, %y: memref<6xi32>, %p: i1, %q: i1, %v: i32) {
  affine.for %i = 0 to 6 {
    scf.if %p {
      affine.store %v, %x[%i] : memref<6xi32>
    }
    scf.if %q {
      affine.store %v, %y[%i] : memref<6xi32>
    }
  }
  return
}

// CHECK-LABEL: @branches_on_one_condition_are_joined
// CHECK:       affine.store %{{.*}}, %arg1
// CHECK-NEXT:  scf.if
// CHECK-NEXT:    affine.store %{{.*}}, %arg0
// CHECK-NEXT:    affine.store %{{.*}}, %arg2
func.func @branches_on_one_condition_are_joined(%x: memref<6xi32>, %y: memref<6xi32>, %z: memref<6xi32>, %p: i1, %v: i32) {
  affine.for %i = 0 to 6 {
    scf.if %p {
      affine.store %v, %x[%i] : memref<6xi32>
    }
    affine.store %v, %y[%i] : memref<6xi32>
    scf.if %p {
      affine.store %v, %z[%i] : memref<6xi32>
    }
  }
  return
}

// CHECK-LABEL: @no_counter_in_the_body
// CHECK:       affine.for %[[I:.*]] = 2 to
// CHECK:         %[[ALWAYS:.*]] = arith.cmpi sge, %[[I]], %c2
// CHECK-NEXT:    %[[TIED:.*]] = arith.select %[[ALWAYS]], %arg2,
// CHECK-NEXT:    affine.store %[[TIED]]
func.func @no_counter_in_the_body(%x: memref<6xi32>, %n: index, %v: i32) {
  affine.for %i = 2 to %n {
    affine.store %v, %x[1] : memref<6xi32>
  }
  return
}

// The other operand of the select differs from the constant, or it would fold.
// CHECK-LABEL: @invariant_to_rank_0
// CHECK:       %[[ONE:.*]] = arith.constant 1 : i32
// CHECK:       %[[TIED:.*]] = arith.select %{{.*}}, %c0_i32, %[[ONE]]
// CHECK-NEXT:  affine.store %[[TIED]], %arg1[]
func.func @invariant_to_rank_0(%x: memref<6xi32>, %flag: memref<i32>, %v: i32) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 6 {
    affine.store %zero, %flag[] : memref<i32>
    affine.store %v, %x[%i] : memref<6xi32>
  }
  return
}

// CHECK-LABEL: @initial_value_used_in_the_body
// CHECK:       %[[COPY:.*]] = arith.select %true, %arg1, %arg1
// CHECK:       iter_args(%{{.*}} = %[[COPY]])
func.func @initial_value_used_in_the_body(%x: memref<6xi32>, %v: i32) -> i32 {
  %r = affine.for %i = 0 to 6 iter_args(%sum = %v) -> i32 {
    affine.store %sum, %x[%i] : memref<6xi32>
    %next = arith.addi %sum, %v : i32
    affine.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @nest_without_effect
// CHECK-NEXT:  return
func.func @nest_without_effect(%x: memref<6xi32>) {
  affine.for %i = 0 to 6 {
    %unused = affine.load %x[0] : memref<6xi32>
  }
  return
}

// CHECK-LABEL: @sides_with_the_same_operations
// CHECK:       scf.if
// CHECK-NOT:   else
// CHECK:       scf.if
func.func @sides_with_the_same_operations(%x: memref<6xi32>, %y: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    affine.if affine_set<(i) : (i - 3 >= 0)>(%i) {
      affine.store %v, %x[%i] : memref<6xi32>
    } else {
      affine.store %v, %y[%i] : memref<6xi32>
    }
  }
  return
}

// The load may be out of bounds elsewhere, and only the store needs it.
// CHECK-LABEL: @guarded_load_joins_its_store
// CHECK:       scf.if %{{[0-9]+}} {
// CHECK-NEXT:    affine.load %arg0
// CHECK-NOT:   scf.if
// CHECK:       return
func.func @guarded_load_joins_its_store(%x: memref<6xi32>, %y: memref<6xi32>, %z: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    affine.if affine_set<(i) : (i - 2 >= 0)>(%i) {
      %a = affine.load %x[%i - 2] : memref<6xi32>
      %b = arith.addi %a, %v : i32
      affine.store %b, %y[%i] : memref<6xi32>
    }
    affine.store %v, %z[%i] : memref<6xi32>
  }
  return
}

// CHECK-LABEL: @overwritten_store
// CHECK:       arith.muli
// CHECK-NEXT:  affine.store
// CHECK-NEXT:  }
func.func @overwritten_store(%x: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    %a = affine.load %x[%i] : memref<6xi32>
    %b = arith.addi %a, %v : i32
    affine.store %b, %x[%i] : memref<6xi32>
    %c = arith.muli %b, %b : i32
    affine.store %c, %x[%i] : memref<6xi32>
  }
  return
}

// CHECK-LABEL: @register_that_only_delays
// CHECK:       iter_args(%[[HELD:.*]] =
// CHECK:         %[[TIED:.*]] = arith.select %{{.*}}, %{{.*}}, %[[HELD]]
// CHECK-NEXT:    affine.yield %[[TIED]]
func.func @register_that_only_delays(%x: memref<6xi32>, %y: memref<6xi32>, %v: i32) {
  %last = affine.for %i = 0 to 6 iter_args(%before = %v) -> i32 {
    %a = affine.load %x[%i] : memref<6xi32>
    %step = arith.subi %a, %before : i32
    affine.store %step, %y[%i] : memref<6xi32>
    affine.yield %a : i32
  }
  return
}
