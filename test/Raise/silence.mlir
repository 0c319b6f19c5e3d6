// A nest that other loops keep imperfect gets a remark, or an error.

// RUN: polyperfect-opt %s --affine-loop-perfection=loops=affine --verify-diagnostics -o %t
// RUN: polyperfect-opt %s | diff - %t
// RUN: not polyperfect-opt %s --affine-loop-perfection="loops=affine strict" 2>&1 | FileCheck %s
// CHECK-COUNT-3: error: nest left imperfect

func.func @scf_nest(%x: memref<?xindex>, %from: index, %to: index, %by: index) {
  // expected-remark @+1 {{'scf.for' is no level of a nest, so the loops inside it cannot join it; try loops=all}}
  scf.for %i = %from to %to step %by {
    memref.store %i, %x[%i] : memref<?xindex>
    scf.for %j = %from to %i step %by {
      memref.store %i, %x[%j] : memref<?xindex>
    }
  }
  return
}

func.func @parallel_inside(%x: memref<4x4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %x[%i, 0] : memref<4x4xi32>
    // expected-remark @+1 {{'affine.parallel' cannot join the nest around it; try loops=all}}
    affine.parallel (%j) = (1) to (4) {
      affine.store %v, %x[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

func.func @while_inside(%x: memref<4xi1>) {
  affine.for %i = 0 to 4 {
    %flag = affine.load %x[%i] : memref<4xi1>
    // expected-remark-re @+1 {{'scf.while' cannot join the nest around it, as its test is no comparison of a counter{{$}}}}
    scf.while : () -> () {
      scf.condition(%flag)
    } do {
      scf.yield
    }
  }
  return
}
