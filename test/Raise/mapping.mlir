// An scf.forall keeps its mapping and its attributes.

// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all strict' | FileCheck %s

// CHECK:      scf.forall (%{{.*}}, %{{.*}}) in (4, %arg1) {
// CHECK-NEXT:   affine.for
// CHECK:      } {mapping = [#gpu.block<y>, #gpu.block<x>], note = "kept"}
func.func @mapped(%x: memref<4x?x8xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.forall (%i, %j) in (4, %n) {
    memref.store %v, %x[%i, %j, %c0] : memref<4x?x8xi32>
    scf.for %k = %c1 to %c8 step %c1 {
      memref.store %v, %x[%i, %j, %k] : memref<4x?x8xi32>
    }
  } {mapping = [#gpu.block<y>, #gpu.block<x>], note = "kept"}
  return
}
