// What flatten cannot take stays as it was, and the remark says why.

// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all flatten' \
// RUN:   --verify-diagnostics -o %t
// RUN: polyperfect-opt %s | diff - %t
// RUN: not polyperfect-opt %s --affine-loop-perfection='flatten siblings=keep' 2>&1 \
// RUN:   | FileCheck %s
// CHECK: option 'flatten' contradicts siblings=keep

func.func @barrier(%x: memref<4x4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %v, %x[%i, %j] : memref<4x4xi32>
    }
    // expected-remark @+1 {{all threads must reach this 'gpu.barrier' together}}
    gpu.barrier
  }
  return
}

func.func @growing_stack(%v: i32) {
  affine.for %i = 1 to 4 {
    // expected-remark @+1 {{the size of this alloca changes in the nest}}
    %row = memref.alloca(%i) : memref<?xi32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %row[%j] : memref<?xi32>
    }
  }
  return
}

func.func @parallel(%x: memref<4x4xi32>, %v: i32) {
  // expected-remark @+1 {{it stays parallel and a flat loop is sequential}}
  affine.parallel (%i) = (0) to (4) {
    affine.for %j = 0 to 4 {
      affine.store %v, %x[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

func.func @symbolic_result(%x: memref<?xi32>, %v: i32, %n: index, %flag: i1) {
  scf.if %flag {
    // expected-remark @+1 {{an affine map uses a result of this operation}}
    %r = affine.for %i = 0 to 4 iter_args(%a = %n) -> index {
      %s = affine.for %j = 0 to %n iter_args(%b = %a) -> index {
        %c = arith.addi %b, %j : index
        affine.yield %c : index
      }
      affine.yield %s : index
    }
    affine.store %v, %x[symbol(%r)] : memref<?xi32>
  }
  return
}
