// The smallest inputs on which upstream passes go wrong, with no help from ours.
// If this fails because a fault is gone, update docs/upstream.md.
// REQUIRES: mlir-22
// RUN: split-file %s %t
// RUN: sed -n 's|^// CHECK: \(.*\): {{.*|\1|p' %s \
// RUN:   | not %python %S/compose.py %t/wrong.mlir | FileCheck %s
// RUN: not mlir-opt %t/skewed.mlir --affine-loop-coalescing 2>&1 | FileCheck %s --check-prefix=INVALID
// RUN: not mlir-opt %t/skewed.mlir --affine-loop-tile=tile-size=2 2>&1 | FileCheck %s --check-prefix=INVALID
// INVALID: error: {{.*dominate|.*cannot be used as}}

// CHECK: affine-loop-tile{tile-size=2}: {{.*}} wrong in shared_cell
// CHECK: affine-loop-coalescing: {{.*}} wrong in inner_iter_args negative_sizes
// CHECK: affine-loop-unroll{unroll-factor=2}: {{.*}} wrong in {{.*}}negative_size{{ |$}}
// CHECK: affine-loop-unroll-jam{unroll-jam-factor=2}: {{.*}} wrong in shared_cell
// CHECK: affine-loop-invariant-code-motion: {{.*}} wrong in {{.*}}invariant_store
// CHECK: affine-super-vectorize{virtual-vector-size=4}: {{.*}} wrong in {{.*}}uneven_length
// CHECK: affine-data-copy-generate{generate-dma=false fast-mem-space=0}: {{.*}} wrong in {{.*}}guarded_store
// CHECK: canonicalize: {{.*}} wrong in quotient_and_remainder remainder_as_bound

//--- wrong.mlir
func.func @shared_cell(%A: memref<4x4xi32>, %cell: memref<i32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %previous = affine.load %cell[] : memref<i32>
      %a = affine.load %A[%i, %j] : memref<4x4xi32>
      affine.store %a, %cell[] : memref<i32>
      affine.if affine_set<(j) : (j - 1 >= 0)>(%j) {
        affine.store %previous, %A[%i, %j] : memref<4x4xi32>
      }
    }
  }
  return
}

func.func @inner_iter_args(%A: memref<4x4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    %unused = affine.for %j = 0 to 4 iter_args(%sum = %v) -> i32 {
      %next = arith.addi %sum, %v : i32
      affine.store %next, %A[%i, %j] : memref<4x4xi32>
      affine.yield %next : i32
    }
  }
  return
}

func.func @negative_sizes(%A: memref<16x16xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.store %v, %A[%i, %j] : memref<16x16xi32>
    }
  }
  return
}

func.func @negative_size(%x: memref<16xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.store %v, %x[%i] : memref<16xi32>
  }
  return
}

func.func @invariant_store(%cell: memref<i32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.store %v, %cell[] : memref<i32>
  }
  return
}

func.func @uneven_length(%x: memref<8xi32>, %v: i32) {
  affine.for %i = 0 to 5 {
    affine.store %v, %x[%i] : memref<8xi32>
  }
  return
}

func.func @guarded_store(%x: memref<8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(i) : (i mod 2 == 0)>(%i) {
      affine.store %v, %x[%i] : memref<8xi32>
    }
  }
  return
}

func.func @quotient_and_remainder(%x: memref<32xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to 8 {
    %quotient = affine.apply affine_map<(i)[n] -> (i floordiv n)>(%i)[%n]
    %remainder = affine.apply affine_map<(i)[n] -> (i mod n)>(%i)[%n]
    affine.store %v, %x[%quotient + %remainder + symbol(%n)] : memref<32xi32>
  }
  return
}

func.func @remainder_as_bound(%A: memref<2xi32>, %n: index, %v: i32) {
  affine.for %i = 1 to %n {
    affine.for %j = affine_map<(i) -> (i mod 2)>(%i) to 2 {
      affine.store %v, %A[%j] : memref<2xi32>
    }
  }
  return
}

//--- skewed.mlir
func.func @skewed(%A: memref<16x16xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i floordiv 4)>(%i) {
      affine.for %k = 0 to %n {
        affine.store %v, %A[%i, %k] : memref<16x16xi32>
      }
    }
  }
  return
}
