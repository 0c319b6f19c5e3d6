// A nest gets its new order first, and is then flattened.

// RUN: polyperfect-opt %s -o %t --remarks-filter-passed=polyperfect 2>%t.err \
// RUN:   --affine-loop-perfection='loops=all flatten strict distinct-args schedule=isl tile-sizes=4'
// RUN: FileCheck %s --implicit-check-not='{{\.for |\.while}}' < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.err
// RUN: %same-result %s %t --distinct-args
// REQUIRES: mlir-22

// REMARK: made 1 flat loop ({{.*}}tile
// Tiles at the edge are short, so no trip is idle.
// CHECK: affine.for %{{.*}} = 0 to 90
func.func @transpose(%x: memref<9x10xi32>, %y: memref<10x9xi32>) {
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 10 {
      %v = affine.load %x[%i, %j] : memref<9x10xi32>
      affine.store %v, %y[%j, %i] : memref<10x9xi32>
    }
  }
  return
}

// The subscript's symbol is a cast that the pass puts before the nest.
// REMARK: made 1 flat loop ({{.*}}tile
// CHECK-LABEL: @cast_symbol
// CHECK: scf.{{for|while}}
func.func @cast_symbol(%n: i32, %x: memref<64x64xi32>, %y: memref<64x64xi32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    scf.for %j = %c0 to %n step %c1 : i32 {
      %row = arith.index_cast %i : i32 to index
      %column = arith.index_cast %j : i32 to index
      %last = arith.index_cast %n : i32 to index
      %v = memref.load %x[%last, %last] : memref<64x64xi32>
      memref.store %v, %y[%column, %row] : memref<64x64xi32>
    }
  }
  return
}
