// RUN: polyperfect-opt %s --perfect-for-tiling=guard-op=select -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// What a skipped load yields must not stand between the two loops.
// CHECK:      ub.poison
// CHECK:      scf.forall
// CHECK-NEXT:   affine.for
func.func @lower_part(%A: memref<8x8xi32>, %x: i32) {
  scf.forall (%i) in (8) {
    affine.for %j = 0 to 8 {
      %below = arith.cmpi slt, %j, %i : index
      scf.if %below {
        memref.store %x, %A[%i, %i] : memref<8x8xi32>
        %back = arith.subi %i, %j : index
        %a = memref.load %A[%i, %back] : memref<8x8xi32>
        %b = arith.muli %a, %x : i32
        memref.store %b, %A[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}
