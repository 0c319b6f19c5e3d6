// An unsigned loop may count past the greatest signed value.

// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all strict' -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all flatten strict' -o %t
// RUN: FileCheck %s --check-prefix=FLAT < %t
// RUN: %same-result %s %t

// CHECK:      arith.index_castui %arg0 : i8 to index
// CHECK:      affine.for %{{.*}} = 120 to 140 step 5
// CHECK-NEXT:   affine.for
// FLAT:       scf.while
// FLAT-NEXT:    arith.cmpi ult
func.func @unsigned(%n: i8) -> i32 {
  %from = arith.constant 120 : i8
  %to = arith.constant -116 : i8
  %c1 = arith.constant 1 : i8
  %c5 = arith.constant 5 : i8
  %one = arith.constant 1 : i32
  %r = scf.for unsigned %i = %from to %to step %c5 iter_args(%a = %one) -> i32 : i8 {
    %wide = arith.extsi %i : i8 to i32
    %s = scf.for unsigned %j = %i to %n step %c1 iter_args(%b = %a) -> i32 : i8 {
      %t = arith.addi %b, %wide : i32
      scf.yield %t : i32
    }
    %u = arith.xori %s, %wide : i32
    scf.yield %u : i32
  }
  return %r : i32
}
