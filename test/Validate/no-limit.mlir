// Only an argument can be given a bound, so a huge symbol of another kind ends the proof.

// RUN: split-file %s %t
// RUN: %python %S/status.py polyperfect-validate %t/before.mlir %t/after.mlir | FileCheck %s
// CHECK: @capped: {{refuted|unknown}}

//--- before.mlir
func.func @capped(%A: memref<8xi32>, %is_free: i1, %v: i32) {
  %none = arith.constant 9223372036854775807 : index
  %c3 = arith.constant 3 : index
  %cap = arith.select %is_free, %none, %c3 : index
  affine.for %i = 0 to min affine_map<()[cap] -> (7, cap)>()[%cap] {
    affine.store %v, %A[%i] : memref<8xi32>
  }
  return
}

//--- after.mlir
func.func @capped(%A: memref<8xi32>, %is_free: i1, %v: i32) {
  %none = arith.constant 9223372036854775807 : index
  %c3 = arith.constant 3 : index
  %cap = arith.select %is_free, %none, %c3 : index
  affine.for %i = 1 to min affine_map<()[cap] -> (8, cap + 1)>()[%cap] {
    affine.store %v, %A[%i - 1] : memref<8xi32>
  }
  return
}
