// Any operation may stand between loops.

// RUN: polyperfect-opt %s --affine-loop-perfection=loops=affine --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

func.func private @observe(i32) -> i32

// CHECK-LABEL: @call
// CHECK:      affine.if
// CHECK-NEXT:   func.call @observe
// CHECK-NOT:  func.call
// CHECK:      return
func.func @call(%x: memref<16xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to 3 {
    %seen = func.call @observe(%v) : (i32) -> i32
    affine.for %j = 0 to %n {
      affine.store %seen, %x[%j] : memref<16xi32>
    }
  }
  return
}

// CHECK-LABEL: @stack
// CHECK:      %[[SIZE:.*]] = arith.select
// CHECK-NEXT: memref.alloca(%[[SIZE]])
// CHECK-NEXT: scf.for
// CHECK-NOT:  memref.alloca
// CHECK:      return
func.func @stack(%x: memref<16xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %round = %c0 to %n step %c1 {
    affine.for %i = 0 to 3 {
      %row = memref.alloca(%n) : memref<?xi32>
      affine.store %v, %row[symbol(%n) - 1] : memref<?xi32>
      affine.for %j = 0 to 4 {
        %old = affine.load %row[symbol(%n) - 1] : memref<?xi32>
        %new = arith.addi %old, %old : i32
        affine.store %new, %row[symbol(%n) - 1] : memref<?xi32>
        affine.store %new, %x[%i + %j] : memref<16xi32>
      }
    }
  }
  return
}

// One buffer serves all rows, and its source stands in for its size.
// CHECK-LABEL: @heap
// CHECK:      memref.alloc(
// CHECK-NEXT: affine.for
// CHECK-NOT:    memref.dim
// CHECK:      memref.dealloc
// CHECK-NEXT: return
func.func @heap(%x: memref<16xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to %n {
    %row = memref.alloc(%n) : memref<?xi32>
    %size = memref.dim %row, %c0 : memref<?xi32>
    affine.for %j = 0 to %size {
      %again = memref.dim %row, %c0 : memref<?xi32>
      affine.store %v, %row[symbol(%again) - %j - 1] : memref<?xi32>
    }
    %last = affine.load %row[%i] : memref<?xi32>
    affine.store %last, %x[%i] : memref<16xi32>
    memref.dealloc %row : memref<?xi32>
  }
  return
}

// A view may be out of bounds in an added iteration, so it stays with its use.
// CHECK-LABEL: @view
// CHECK:      affine.for
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.if
// CHECK-NEXT:       memref.subview
func.func @view(%A: memref<4x16xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to 4 {
    %row = memref.subview %A[%i, 0] [1, 16] [1, 1]
        : memref<4x16xi32> to memref<16xi32, strided<[1], offset: ?>>
    affine.store %v, %row[15] : memref<16xi32, strided<[1], offset: ?>>
    affine.for %j = 0 to %n {
      %x = affine.load %row[15 - %j] : memref<16xi32, strided<[1], offset: ?>>
      affine.store %x, %row[%j] : memref<16xi32, strided<[1], offset: ?>>
    }
  }
  return
}

// CHECK-LABEL: @vectors
// CHECK: iter_args({{.*}}) -> (vector<4xi32>)
func.func @vectors(%A: memref<4x16xi32>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %head = vector.load %A[%i, %c0] : memref<4x16xi32>, vector<4xi32>
    affine.for %j = 0 to 16 step 4 {
      %part = affine.vector_load %A[%i, %j] : memref<4x16xi32>, vector<4xi32>
      %sum = arith.addi %part, %head : vector<4xi32>
      affine.vector_store %sum, %A[%i, %j] : memref<4x16xi32>, vector<4xi32>
    }
  }
  return
}

// A region uses the values that it captures.
// CHECK-LABEL: @region
// CHECK:      affine.if
// CHECK:        scf.for
// CHECK:          memref.store
func.func @region(%x: memref<16xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %first = affine.load %x[%i] : memref<16xi32>
    affine.for %j = 0 to %n {
      %old = affine.load %x[%j] : memref<16xi32>
      %new = arith.addi %old, %old : i32
      affine.store %new, %x[%j] : memref<16xi32>
    }
    // expected-remark @+1 {{this 'scf.for' cannot join the nest around it}}
    scf.for %k = %c0 to %i step %c1 {
      memref.store %first, %x[%k] : memref<16xi32>
    }
  }
  return
}

// CHECK-LABEL: @in_parallel_loop
// CHECK:      affine.parallel
// CHECK-NEXT:   memref.alloca
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.for %{{.*}} = 0 to #{{.*}}
// CHECK-NEXT:       affine.if
func.func @in_parallel_loop(%A: memref<4x4xi32>, %v: i32) {
  // expected-remark @+1 {{this 'affine.parallel' is no level of a nest}}
  affine.parallel (%p) = (1) to (4) {
    affine.for %i = 0 to 4 {
      %cell = memref.alloca() : memref<i32>
      affine.store %v, %cell[] : memref<i32>
      affine.for %j = 0 to affine_map<(d0) -> (d0)>(%p) {
        %x = affine.load %cell[] : memref<i32>
        affine.store %x, %A[%p, %j] : memref<4x4xi32>
      }
    }
  }
  return
}
