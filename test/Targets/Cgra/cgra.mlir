// With `strict`, the pipeline's own check of the contract must pass.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original strict" -o %t
// RUN: FileCheck %s < %t --implicit-check-not=affine.if --implicit-check-not=xori \
// RUN:   --implicit-check-not=subview --implicit-check-not=memref.copy --implicit-check-not=wrapper
// RUN: %same-result %s %t --distinct-args
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args strict" -o %t.searched
// RUN: %same-result %s %t.searched --distinct-args
// RUN: polyperfect-opt %t --perfect-for-cgra="host-loops=none distinct-args strict" -o %t.again
// RUN: %same-result %s %t.again --distinct-args

#i = affine_map<(i) -> (i)>

// CHECK-LABEL: @point1_nest_under_a_condition
// CHECK-NOT:   .if
// CHECK:       affine.for
// CHECK-NEXT:    affine.for
// CHECK:           scf.if
// CHECK-NEXT:        affine.store
func.func @point1_nest_under_a_condition(%A: memref<4x4xi32>, %n: index, %v: i32) {
  affine.if affine_set<()[n] : (n - 3 >= 0)>()[%n] {
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to 4 {
        affine.store %v, %A[%i, %j] : memref<4x4xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @point1_condition_on_data
// CHECK-NOT:   scf.if
// CHECK:       affine.for
func.func @point1_condition_on_data(%x: memref<8xi32>, %enabled: i1, %v: i32) -> i32 {
  %r = scf.if %enabled -> i32 {
    %total = affine.for %j = 0 to 8 iter_args(%sum = %v) -> i32 {
      %a = affine.load %x[%j] : memref<8xi32>
      %next = arith.addi %sum, %a : i32
      affine.yield %next : i32
    }
    scf.yield %total : i32
  } else {
    scf.yield %v : i32
  }
  return %r : i32
}

// CHECK-LABEL: @point2_triangle
// CHECK:       affine.for %{{.*}} = 0 to %{{[a-z0-9]+}} {
// CHECK-NEXT:    affine.for %{{.*}} = 0 to %{{[a-z0-9]+}} {
func.func @point2_triangle(%A: memref<16x16xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to #i(%i) {
      affine.store %v, %A[%i, %j] : memref<16x16xi32>
    }
  }
  return
}

// CHECK-LABEL: @point3_row_sums
// CHECK:       %[[POISON:.*]] = ub.poison
// CHECK:       affine.for %{{[a-z0-9]+}} = 0 to 8 {
// CHECK-NEXT:    affine.for %[[J:.*]] = 0 to 8 iter_args(%[[SUM:.*]] = %[[POISON]])
// CHECK:           %[[FIRST:.*]] = arith.cmpi sle, %[[J]],
// CHECK:           arith.select %[[FIRST]], %arg2, %[[SUM]]
func.func @point3_row_sums(%A: memref<8x8xi32>, %y: memref<8xi32>, %start: i32) {
  affine.for %i = 0 to 8 {
    %total = affine.for %j = 0 to 8 iter_args(%sum = %start) -> i32 {
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %next = arith.addi %sum, %a : i32
      affine.yield %next : i32
    }
    affine.store %total, %y[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @point4_scalar_scratch
// CHECK:       memref.alloca() : memref<1xi32>
// CHECK:       affine.for
// CHECK-NOT:   memref<i32>
func.func @point4_scalar_scratch(%A: memref<8x8xi32>, %start: i32) {
  affine.for %i = 0 to 8 {
    %sum = memref.alloca() : memref<i32>
    affine.store %start, %sum[] : memref<i32>
    affine.for %j = 0 to 8 {
      %old = affine.load %sum[] : memref<i32>
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %sum[] : memref<i32>
      affine.store %new, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// CHECK-LABEL: @point4_heap_scratch
// CHECK:       memref.alloc() {{.*}}: memref<2xi32>
// CHECK:       affine.for
// CHECK:       memref.dealloc
// CHECK-NEXT:  return
func.func @point4_heap_scratch(%A: memref<8x8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    %pair = memref.alloc() : memref<2xi32>
    affine.store %v, %pair[1] : memref<2xi32>
    affine.for %j = 0 to 8 {
      %old = affine.load %pair[1] : memref<2xi32>
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      affine.store %a, %pair[1] : memref<2xi32>
      affine.store %old, %A[%i, %j] : memref<8x8xi32>
    }
    memref.dealloc %pair : memref<2xi32>
  }
  return
}

// CHECK-LABEL: @point5_views_dims_and_copies
// CHECK:       affine.for
// CHECK-NOT:   memref.{{dim|alloc}}
func.func @point5_views_dims_and_copies(%A: memref<4x?xi32>, %B: memref<4x4xi32>, %x: memref<4xi32>, %v: i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %n = memref.dim %A, %one : memref<4x?xi32>
    %row = memref.subview %A[%i, 0] [1, %n] [1, 1] : memref<4x?xi32> to memref<?xi32, strided<[1], offset: ?>>
    %target = memref.subview %B[%i, 0] [1, 4] [1, 1] : memref<4x4xi32> to memref<4xi32, strided<[1], offset: ?>>
    memref.copy %x, %target : memref<4xi32> to memref<4xi32, strided<[1], offset: ?>>
    affine.for %j = 0 to %n {
      affine.store %v, %row[%j] : memref<?xi32, strided<[1], offset: ?>>
    }
  }
  return
}

// CHECK-LABEL: @point6_operators
// CHECK:       affine.for
// CHECK-NOT:   {{arith.min|arith.max|affine.min}}
func.func @point6_operators(%x: memref<8xi32>, %n: index, %v: i32) {
  affine.for %j = 0 to 8 {
    %a = affine.load %x[%j] : memref<8xi32>
    %least = affine.min affine_map<(j)[n] -> (j, n, 5)>(%j)[%n]
    %b = arith.index_cast %least : index to i32
    %c = arith.xori %a, %b : i32
    %d = arith.maxsi %c, %v : i32
    %e = arith.minui %d, %b : i32
    %f = arith.addi %d, %e : i32
    affine.store %f, %x[%j] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @point7_scaled_then_summed
// CHECK:       affine.for
// CHECK-NEXT:    affine.for
// CHECK-NOT:       affine.store
// CHECK:           arith.select
// CHECK:           affine.store
// CHECK-NOT:       affine.load
// CHECK:         return
func.func @point7_scaled_then_summed(%A: memref<8x8xi32>, %y: memref<8xi32>, %start: i32) {
  affine.for %i = 0 to 8 {
    affine.store %start, %y[%i] : memref<8xi32>
    affine.for %j = 0 to 8 {
      %old = affine.load %y[%i] : memref<8xi32>
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %y[%i] : memref<8xi32>
    }
  }
  return
}

func.func private @next(i32) -> i32

// A call cannot see a cell, so the cell's stores move behind it.
// CHECK-LABEL: @point7_cell_around_a_call
// CHECK:       affine.for
// CHECK-NOT:     affine.store
// CHECK:         call @next
func.func @point7_cell_around_a_call(%n: index, %start: i32) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%outer = %start) -> i32 {
    %twice = arith.addi %outer, %outer : i32
    %row = affine.for %j = 0 to %n iter_args(%inner = %twice) -> i32 {
      %new = func.call @next(%inner) : (i32) -> i32
      affine.yield %new : i32
    }
    %mixed = arith.subi %row, %outer : i32
    affine.yield %mixed : i32
  }
  return %r : i32
}
