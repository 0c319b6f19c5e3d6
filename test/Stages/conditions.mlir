// Loops under conditions join the nest.

// RUN: polyperfect-opt %s --affine-loop-perfection="strict siblings=concatenate" --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args statements=distribute" -o %t.apart
// RUN: %same-result %s %t.apart --distinct-args

// CHECK-LABEL: @affine_then
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 6
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%[[I]])
// CHECK-NEXT:       affine.store
func.func @affine_then(%A: memref<6x6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
      affine.for %j = 0 to 6 {
        affine.store %v, %A[%i, %j] : memref<6x6xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @affine_with_results
// CHECK:      affine.for
// CHECK-NEXT:   affine.for
// CHECK-NOT:      affine.for
// CHECK:      return
func.func @affine_with_results(%A: memref<6x16xi32>, %x: memref<6xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to 6 {
    %r = affine.if affine_set<(d0)[s0] : (d0 - 1 >= 0, s0 - d0 >= 0)>(%i)[%n] -> i32 {
      %first = affine.load %x[%i - 1] : memref<6xi32>
      affine.yield %first : i32
    } else {
      %sum = affine.for %j = 0 to %n iter_args(%s = %v) -> i32 {
        %a = affine.load %A[%i, %j] : memref<6x16xi32>
        %t = arith.addi %s, %a : i32
        affine.yield %t : i32
      }
      affine.yield %sum : i32
    }
    affine.store %r, %x[%i] : memref<6xi32>
  }
  return
}

// The loop overwrites what the condition read, so it is read once and carried.
// CHECK-LABEL: @dynamic
// CHECK:      affine.for %{{.*}} = 0 to 6 iter_args({{.*}}) -> (i1)
// CHECK-NEXT:   %[[IS_BIG:.*]] = affine.if
// CHECK:          arith.cmpi
// CHECK:        scf.if %[[IS_BIG]]
func.func @dynamic(%A: memref<6x6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    %first = affine.load %A[%i, 0] : memref<6x6xi32>
    %isBig = arith.cmpi sgt, %first, %v : i32
    scf.if %isBig {
      affine.for %j = 0 to 6 {
        affine.store %v, %A[%i, %j] : memref<6x6xi32>
      }
    }
  }
  return
}

// The division and the inner test are defined only where the outer test holds.
func.func @nested_dynamic(%x: memref<16xi32>, %y: memref<16xi32>, %n: index, %v: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 5 iter_args(%sum = %zero) -> i32 {
    %d = affine.load %x[%i] : memref<16xi32>
    %isPositive = arith.cmpi sgt, %d, %zero : i32
    %part = scf.if %isPositive -> i32 {
      %q = arith.divsi %v, %d : i32
      %isZero = arith.cmpi eq, %q, %zero : i32
      scf.if %isZero {
        affine.store %v, %y[%i] : memref<16xi32>
      } else {
        affine.for %j = 0 to %n {
          affine.store %q, %x[%j] : memref<16xi32>
        }
      }
      scf.yield %q : i32
    } else {
      %r = affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) iter_args(%s = %sum) -> i32 {
        %a = affine.load %y[%j] : memref<16xi32>
        %t = arith.xori %s, %a : i32
        affine.yield %t : i32
      }
      scf.yield %r : i32
    }
    %next = arith.addi %sum, %part : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// What the condition around a nest says makes widening needless.
// CHECK-LABEL: @known_from_outside
// CHECK-NOT: affine.max
// CHECK:     return
func.func @known_from_outside(%x: memref<16xi32>, %n: index, %v: i32) {
  affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] {
    affine.for %i = 0 to 4 {
      affine.store %v, %x[15 - %i] : memref<16xi32>
      affine.for %j = 0 to %n {
        affine.store %v, %x[%j] : memref<16xi32>
      }
    }
  }
  return
}
