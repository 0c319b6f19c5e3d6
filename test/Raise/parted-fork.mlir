// `siblings=keep` leaves a fork without a remark. Distribution may part its loops, though,
// and leave one of them in a nest that is imperfect. That gets a remark.

// RUN: polyperfect-opt %s --affine-loop-perfection="siblings=keep distinct-args" --verify-diagnostics -o /dev/null
// RUN: polyperfect-opt %s --affine-loop-perfection="loops=affine siblings=keep statements=distribute distinct-args" 2>&1 | FileCheck %s
// CHECK: remark: nest left imperfect: this 'scf.for' cannot join the nest around it; try loops=all
// RUN: polyperfect-opt %s --affine-loop-perfection="siblings=keep statements=distribute distinct-args" 2>&1 | FileCheck %s --check-prefix=ALL
// ALL: remark: nest left imperfect: a loop in it was parted from the siblings that siblings=keep had left

func.func @fork(%A: memref<4x4xi32>, %B: memref<4x4xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %v, %A[%i, %j] : memref<4x4xi32>
    }
    affine.store %v, %B[%i, 0] : memref<4x4xi32>
    scf.for %j = %c0 to %i step %c1 {
      memref.store %v, %B[%j, %i] : memref<4x4xi32>
    }
  }
  return
}
