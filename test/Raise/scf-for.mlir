// With loops=all, an scf.for is a level like any other.

// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all strict' \
// RUN:   --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %t --affine-loop-perfection='loops=all strict' \
// RUN:   --mlir-print-local-scope | diff - %t

// CHECK-LABEL: @prefix_sums
// CHECK:      affine.for %[[I:.*]] = 0 to 9 {
// CHECK-NEXT:   affine.for %[[J:.*]] = 0 to affine_map<(d0) -> (d0 + 1)>(%[[I]])
// CHECK-NEXT:     affine.load %{{.*}}[%[[I]] - %[[J]]]
// CHECK:          affine.if
// CHECK-NEXT:       affine.store
func.func @prefix_sums(%x: memref<9xi32>, %y: memref<9xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %zero = arith.constant 0 : i32
  scf.for %i = %c0 to %c9 step %c1 {
    %end = arith.addi %i, %c1 : index
    %sum = scf.for %j = %c0 to %end step %c1 iter_args(%a = %zero) -> i32 {
      %back = arith.subi %i, %j : index
      %v = memref.load %x[%back] : memref<9xi32>
      %b = arith.addi %a, %v : i32
      scf.yield %b : i32
    }
    memref.store %sum, %y[%i] : memref<9xi32>
  }
  return
}

// The bound may lie below the start.
// CHECK-LABEL: @narrow_counters
// CHECK:      affine.for %{{.*}} = -2 to 5
// CHECK-NEXT:   affine.for %[[J:.*]] = 3 to
// CHECK:          arith.index_cast %[[J]] : index to i32
func.func @narrow_counters(%end: i32) -> i32 {
  %from = arith.constant -2 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %r = scf.for %i = %from to %c5 step %c1 iter_args(%a = %c1) -> i32 : i32 {
    %s = scf.for %j = %c3 to %end step %c1 iter_args(%b = %a) -> i32 : i32 {
      %t = arith.addi %b, %j : i32
      scf.yield %t : i32
    }
    %u = arith.xori %s, %i : i32
    scf.yield %u : i32
  }
  return %r : i32
}

// The counter stays below an i32, so adding 1 cannot wrap.
// CHECK-LABEL: @casts
// CHECK:      affine.for %[[I:.*]] = 0 to
// CHECK-NEXT:   affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0 + 1)>(%[[I]])
func.func @casts(%n: i32, %x: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %size = arith.index_cast %n : i32 to index
  scf.for %i = %c0 to %size step %c1 {
    %narrow = arith.index_cast %i : index to i32
    %next = arith.addi %narrow, %one : i32
    %end = arith.index_cast %next : i32 to index
    scf.for %j = %c0 to %end step %c1 {
      memref.store %next, %x[%j] : memref<64xi32>
    }
  }
  return
}

// CHECK-LABEL: @mixed
// CHECK:      affine.for
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.for
// CHECK-NOT:  scf.
// CHECK:      return
func.func @mixed(%x: memref<4x6xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  affine.for %i = 0 to 4 {
    affine.store %v, %x[%i, 0] : memref<4x6xi32>
    scf.for %t = %c0 to %n step %c2 {
      affine.for %j = 1 to 6 {
        %a = affine.load %x[%i, %j - 1] : memref<4x6xi32>
        %b = arith.addi %a, %v : i32
        affine.store %b, %x[%i, %j] : memref<4x6xi32>
      }
    }
  }
  return
}

// A size that is loaded under a branch is no affine symbol.
// CHECK-LABEL: @no_symbol
// CHECK:      scf.for
// CHECK-NEXT:   scf.for
// CHECK-NOT:  affine.for
// CHECK:      return
func.func @no_symbol(%x: memref<8xi32>, %sizes: memref<i8>, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mask = arith.constant 7 : i8
  scf.if %flag {
    %raw = memref.load %sizes[] : memref<i8>
    %low = arith.andi %raw, %mask : i8
    %n = arith.index_castui %low : i8 to index
    scf.for %i = %c0 to %n step %c1 {
      %v = arith.index_cast %i : index to i32
      memref.store %v, %x[%i] : memref<8xi32>
      scf.for %j = %c0 to %i step %c1 {
        %a = memref.load %x[%j] : memref<8xi32>
        %b = arith.addi %a, %v : i32
        memref.store %b, %x[%j] : memref<8xi32>
      }
    }
  }
  return
}

// Where %m leaves the middle loop empty, the inner one must not run %n times.
// CHECK-LABEL: @idle_inner_loop
// CHECK:      %[[RUNS:.*]] = arith.cmpi slt, %{{.*}}, %arg1
// CHECK-NEXT: arith.select %[[RUNS]], %arg2, %c0
func.func @idle_inner_loop(%x: memref<4xi32>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %one, %x[%i] : memref<4xi32>
    scf.for %j = %c0 to %m step %c1 {
      scf.for %k = %c0 to %n step %c1 {
        %a = memref.load %x[%i] : memref<4xi32>
        %b = arith.addi %a, %one : i32
        memref.store %b, %x[%i] : memref<4xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @perfect_already
// CHECK:      scf.for
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     memref.store
func.func @perfect_already(%x: memref<4x4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      memref.store %j, %x[%i, %j] : memref<4x4xindex>
    }
  }
  return
}
