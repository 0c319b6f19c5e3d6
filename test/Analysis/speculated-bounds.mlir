// A bound that is valid only where the input reaches it stays harmless elsewhere.

// REQUIRES: mlir-22

// RUN: polyperfect-opt %s --affine-loop-perfection=strict --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// The shift is poison for a negative n.
// CHECK-LABEL: @shift_under_a_test(
// CHECK-SAME:    %[[N:[^:]*]]: index
// CHECK:      %[[SIZE:.*]] = arith.shli
// CHECK:      %[[LOW:.*]] = arith.cmpi sge, %[[N]], %c0
// CHECK-NEXT: arith.select %[[LOW]], %[[SIZE]], %c0
// CHECK:      affine.for
func.func @shift_under_a_test(%n: index, %row: memref<3xi32>, %out: memref<16xi32>, %v: i32) {
  %one = arith.constant 1 : index
  affine.for %i = 0 to 3 {
    affine.store %v, %row[%i] : memref<3xi32>
    affine.if affine_set<()[n] : (n >= 0, 4 - n >= 0)>()[%n] {
      %size = arith.shli %one, %n : index
      affine.for %j = 0 to %size {
        affine.store %v, %out[%j] : memref<16xi32>
      }
    }
  }
  return
}

// At n = 0 the quotient is 2^62, and the loop of j is widened.
// CHECK-LABEL: @quotient_in_an_empty_loop
// CHECK:      %[[QUARTER:.*]] = arith.divui
// CHECK:      arith.select %{{.*}}, %[[QUARTER]], %c0
func.func @quotient_in_an_empty_loop(%n: index, %row: memref<3xi32>, %sum: memref<i32>, %v: i32) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %last = arith.subi %n, %one : index
  %quarter = arith.divui %last, %four : index
  affine.for %i = 0 to 3 {
    affine.store %v, %row[%i] : memref<3xi32>
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %quarter {
        %old = affine.load %sum[] : memref<i32>
        %new = arith.addi %old, %v : i32
        affine.store %new, %sum[] : memref<i32>
      }
    }
  }
  return
}

// CHECK-LABEL: @flag_under_a_test_of_data
// CHECK-NOT:  overflow<nuw>
// CHECK:      return
func.func @flag_under_a_test_of_data(%n: index, %row: memref<3xi32>, %sum: memref<i32>, %v: i32) {
  %one = arith.constant 1 : index
  %last = arith.subi %n, %one overflow<nuw> : index
  affine.for %i = 0 to 3 {
    %isInside = arith.cmpi slt, %i, %n : index
    scf.if %isInside {
      affine.for %j = 0 to %last {
        affine.store %v, %row[%i] : memref<3xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @always_reached
// CHECK-NOT:  arith.select
// CHECK:      overflow<nsw>
// CHECK-NOT:  arith.select
// CHECK:      return
func.func @always_reached(%n: index, %row: memref<3xi32>, %sum: memref<i32>, %v: i32) {
  %more = arith.addi %n, %n overflow<nsw> : index
  affine.for %i = 0 to 3 {
    affine.store %v, %row[%i] : memref<3xi32>
    affine.for %j = 0 to %more {
      affine.store %v, %sum[] : memref<i32>
    }
  }
  return
}

// The digit is below 2 only under the test, so the loop can be empty.
// CHECK-LABEL: @fact_of_a_guarded_operation
// CHECK:      affine.max
func.func @fact_of_a_guarded_operation(%n: index, %row: memref<3xi32>, %sum: memref<i32>, %v: i32) {
  %two = arith.constant 2 : index
  affine.for %i = 0 to 3 {
    affine.store %v, %row[%i] : memref<3xi32>
    affine.if affine_set<()[n] : (n >= 0, 3 - n >= 0)>()[%n] {
      %digits:2 = affine.delinearize_index %n into (2, 2) : index, index
      %rest = arith.subi %two, %digits#0 : index
      affine.for %j = 0 to %rest {
        affine.store %v, %sum[] : memref<i32>
      }
    }
  }
  return
}

// A size that fails its test may be anything, so it must not set the trips.
// CHECK-LABEL: @size_that_fails_its_test(
// CHECK-SAME:    %[[N:[^:]*]]: index
// CHECK:      %[[SIZE:.*]] = arith.select %{{.*}}, %[[N]], %c0
// CHECK:      affine.max {{.*}}%[[SIZE]]
func.func @size_that_fails_its_test(%n: index, %row: memref<3xi32>, %out: memref<5xi32>, %v: i32) {
  %five = arith.constant 5 : index
  affine.for %i = 0 to 3 {
    affine.store %v, %row[%i] : memref<3xi32>
    %fits = arith.cmpi sle, %n, %five : index
    scf.if %fits {
      affine.for %j = 0 to %n {
        affine.store %v, %out[%j] : memref<5xi32>
      }
    }
  }
  return
}

// For n < 4 the quotient is huge, but the input does not reach the loop then. The divisor is
// unknown, so the division is no total operation.
// CHECK-LABEL: @unsigned_quotient_under_a_test(
// CHECK:      arith.select
// CHECK:      affine.for
func.func @unsigned_quotient_under_a_test(%n: index, %k: index, %row: memref<3xi32>, %out: memref<16xi32>, %v: i32) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %stride = arith.maxsi %k, %one : index
  %rest = arith.subi %n, %four : index
  %count = arith.divui %rest, %stride : index
  affine.for %i = 0 to 3 {
    affine.store %v, %row[%i] : memref<3xi32>
    affine.if affine_set<()[n] : (n - 4 >= 0)>()[%n] {
      affine.for %j = 0 to %count {
        affine.store %v, %out[%j] : memref<16xi32>
      }
    }
  }
  return
}
