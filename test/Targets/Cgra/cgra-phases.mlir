// Points 7 and 8 of the CGRA contract, where no select can order two accesses
// of one iteration. The arguments may overlap.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args=false schedule=original strict" -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WARN
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @load_after_store
// CHECK:       scf.if
// CHECK:         affine.store %{{.*}}, %arg0
// CHECK-NEXT:  }
// CHECK:       scf.if
// CHECK:         affine.load %arg1
func.func @load_after_store(%x: memref<8xi32>, %y: memref<8xi32>, %v: i32) {
  // WARN: :[[#@LINE+1]]:3: warning: each iteration of this nest is split into 2
  affine.for %i = 0 to 8 {
    affine.store %v, %x[%i] : memref<8xi32>
    %a = affine.load %y[%i] : memref<8xi32>
    %b = arith.addi %a, %v : i32
    affine.store %b, %y[7 - %i] : memref<8xi32>
  }
  return
}

// The second phase takes the loaded value from a cell, since the first may have
// overwritten it. Only the last phase advances the sum.
// CHECK-LABEL: @two_stores_and_a_sum
// CHECK:       %[[CELL:.*]] = memref.alloca() : memref<1xi32>
// CHECK:       affine.for {{.*}} iter_args
// CHECK:         affine.store %{{.*}}, %[[CELL]][0]
// CHECK:         affine.load %[[CELL]][0]
func.func @two_stores_and_a_sum(%x: memref<8xi32>, %y: memref<8xi32>, %v: i32) -> i32 {
  // WARN: :[[#@LINE+1]]:12: warning: each iteration of this nest is split into 2
  %total = affine.for %i = 0 to 8 iter_args(%sum = %v) -> i32 {
    %a = affine.load %x[%i] : memref<8xi32>
    affine.store %sum, %y[%i] : memref<8xi32>
    %next = arith.addi %sum, %a : i32
    affine.store %next, %x[%i] : memref<8xi32>
    affine.yield %next : i32
  }
  return %total : i32
}

// The store would have to wait for a load of another type.
// CHECK-LABEL: @unlike_types
// CHECK:       scf.if
// CHECK:         affine.load %arg0
// CHECK:       scf.if
// CHECK:         affine.store %{{.*}}, %arg1
func.func @unlike_types(%x: memref<8xi32>, %y: memref<8xf32>, %v: f32) -> i32 {
  %zero = arith.constant 0 : i32
  // WARN: :[[#@LINE+1]]:12: warning: each iteration of this nest is split into 2
  %total = affine.for %i = 0 to 8 iter_args(%sum = %zero) -> i32 {
    %a = affine.load %x[%i] : memref<8xi32>
    affine.store %v, %y[%i] : memref<8xf32>
    %next = arith.addi %sum, %a : i32
    affine.yield %next : i32
  }
  return %total : i32
}
