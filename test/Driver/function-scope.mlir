// RUN: polyperfect-opt %s --affine-loop-perfection="scope=function distinct-args siblings=fuse" --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args
// RUN: polyperfect-opt %s --affine-loop-perfection="scope=function flatten" -o %t
// RUN: %same-result %s %t

// Where nothing gains, not even the order of the pure code changes.
// RUN: polyperfect-opt %s | sed -n '/@sizes/,/return/p' > %t.same
// RUN: polyperfect-opt %s --affine-loop-perfection="scope=function profitable launch-cycles=0 siblings=concatenate" \
// RUN:   | sed -n '/@sizes/,/return/p' | diff - %t.same

// The buffer and the second size stay outside, and the sum leaves the nest.
// CHECK-LABEL: @sizes
// CHECK:         memref.alloc
// CHECK:         affine.for
// CHECK-NOT:     affine.for
// CHECK:         memref.dealloc
// CHECK-NEXT:    return
func.func @sizes(%x: memref<16xi32>, %y: memref<16xi32>, %m: i32) -> i32 {
  affine.store %m, %y[15] : memref<16xi32>
  affine.for %i = 0 to 8 {
    affine.store %m, %y[%i] : memref<16xi32>
  }
  %n = arith.index_cast %m : i32 to index
  %t = memref.alloc() : memref<16xi32>
  %sum = affine.for %i = 0 to %n iter_args(%s = %m) -> i32 {
    %v = affine.load %x[%i] : memref<16xi32>
    affine.store %v, %t[%i] : memref<16xi32>
    %w = affine.load %t[%i] : memref<16xi32>
    %next = arith.addi %s, %w : i32
    affine.yield %next : i32
  }
  memref.dealloc %t : memref<16xi32>
  affine.store %sum, %x[0] : memref<16xi32>
  return %sum : i32
}

// A size that is loaded between two nests keeps them apart.
// CHECK-LABEL: @loaded_size
// CHECK-NEXT:    affine.for
// CHECK:         affine.load
// CHECK:         affine.for
func.func @loaded_size(%x: memref<16xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %x[%i] : memref<16xi32>
  }
  // expected-remark @below {{joins no nests across this 'affine.load', as an affine map needs its result}}
  %m = affine.load %x[0] : memref<16xi32>
  %n = arith.index_cast %m : i32 to index
  affine.for %i = 0 to %n {
    affine.store %v, %x[%i] : memref<16xi32>
  }
  return
}

// The nests of a tree that is declined are perfected one by one.
// CHECK-LABEL: @declined
// CHECK:         affine.for
// CHECK-NEXT:      affine.for
// CHECK:         scf.for
func.func @declined(%x: memref<16xi32>, %ends: memref<2xindex>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %x[%i] : memref<16xi32>
    affine.for %j = 0 to 4 {
      affine.store %v, %x[%j + 4] : memref<16xi32>
    }
  }
  %from = affine.load %ends[0] : memref<2xindex>
  %to = affine.load %ends[1] : memref<2xindex>
  %one = arith.constant 1 : index
  // expected-remark @below {{cannot form one tree with its neighbours: the bounds of this 'scf.for' are not affine}}
  scf.for %i = %from to %to step %one {
    memref.store %v, %x[%one] : memref<16xi32>
  }
  return
}
