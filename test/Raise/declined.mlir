// A nest that loops=all cannot take stays as it was, and the remark says why.

// RUN: polyperfect-opt %s --affine-loop-perfection=loops=all --verify-diagnostics -o %t
// RUN: polyperfect-opt %s | diff - %t
// RUN: not polyperfect-opt %s --affine-loop-perfection='loops=all strict' 2>&1 \
// RUN:   | FileCheck %s
// CHECK-COUNT-7: error: nest left imperfect

func.func @sparse_rows(%starts: memref<?xindex>, %x: memref<?xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %from = memref.load %starts[%i] : memref<?xindex>
    %to = memref.load %starts[%next] : memref<?xindex>
    // expected-remark @+1 {{no limit on its trip count is known; try flatten}}
    scf.for %j = %from to %to step %c1 {
      memref.store %v, %x[%j] : memref<?xi32>
    }
  } {loop_name = "rows"}
  return
}

func.func @would_race(%x: memref<3x5xi32>, %v: i32) {
  affine.for %i = 0 to 3 {
    affine.store %v, %x[%i, 4] : memref<3x5xi32>
    // expected-remark @+1 {{may touch what its other iterations touch}}
    affine.parallel (%j) = (0) to (5) {
      %a = affine.load %x[%i, %j] : memref<3x5xi32>
      %b = arith.addi %a, %v : i32
      affine.store %b, %x[%i, %j] : memref<3x5xi32>
    }
  }
  return
}

func.func private @next() -> i32

func.func @would_carry(%x: memref<3x5xi32>) {
  affine.for %i = 0 to 3 {
    %v = func.call @next() : () -> i32
    // expected-remark @+1 {{a value would have to pass between its iterations}}
    affine.parallel (%j) = (0) to (5) {
      affine.store %v, %x[%i, %j] : memref<3x5xi32>
    }
  }
  return
}

func.func @inner_reduction(%x: memref<3x5xi32>, %y: memref<3xi32>) {
  affine.for %i = 0 to 3 {
    // expected-remark @+1 {{needs the result of its reduction}}
    %s = affine.parallel (%j) = (0) to (5) reduce ("addi") -> i32 {
      %v = affine.load %x[%i, %j] : memref<3x5xi32>
      affine.yield %v : i32
    }
    affine.store %s, %y[%i] : memref<3xi32>
  }
  return
}

func.func @private_buffer(%x: memref<3x5xi32>) {
  // expected-remark @+1 {{would share a buffer}}
  affine.parallel (%i) = (0) to (3) {
    %row = memref.alloca() : memref<5xi32>
    affine.for %j = 0 to 5 {
      %v = affine.load %x[%i, %j] : memref<3x5xi32>
      affine.store %v, %row[%j] : memref<5xi32>
    }
  }
  return
}

func.func @private_heap_buffer(%x: memref<3x5xi32>) {
  // expected-remark @+1 {{would share a buffer}}
  affine.parallel (%i) = (0) to (3) {
    %row = memref.alloc() : memref<5xi32>
    affine.for %j = 0 to 5 {
      %v = affine.load %x[%i, %j] : memref<3x5xi32>
      affine.store %v, %row[%j] : memref<5xi32>
    }
    memref.dealloc %row : memref<5xi32>
  }
  return
}

// The start can be anywhere below the end, which is no useful limit on the length.
func.func @far_end(%starts: memref<8xi32>, %x: memref<i32>, %v: i32) {
  %c1 = arith.constant 1 : index
  %end = arith.constant 4000000000 : index
  affine.for %i = 0 to 8 {
    %loaded = affine.load %starts[%i] : memref<8xi32>
    %start = arith.index_castui %loaded : i32 to index
    // expected-remark @+1 {{no limit on its trip count is known; try flatten}}
    scf.for %j = %start to %end step %c1 {
      memref.store %v, %x[] : memref<i32>
    }
  }
  return
}
