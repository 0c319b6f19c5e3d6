// RUN: polyperfect-opt %s --affine-loop-perfection=carry=cell -o %t.cell
// RUN: FileCheck %s --check-prefixes=CHECK,CELL --implicit-check-not=iter_args < %t.cell
// RUN: %same-result %s %t.cell
// RUN: polyperfect-opt %s --affine-loop-perfection=carry=array -o %t.array
// RUN: FileCheck %s --check-prefixes=CHECK,ARRAY --implicit-check-not=iter_args < %t.array
// RUN: %same-result %s %t.array
// RUN: polyperfect-opt %s --affine-loop-perfection=carry=innermost -o %t.innermost
// RUN: FileCheck %s --check-prefixes=CHECK,INNER --implicit-check-not=iter_args < %t.innermost
// RUN: %same-result %s %t.innermost

// CHECK-LABEL: @restarts_in_each_row
// CELL:        %[[CELL:.*]] = memref.alloca() : memref<1xi32>
// ARRAY:       %[[ROWS:.*]] = affine.max
// ARRAY:       %[[ARRAY:.*]] = memref.alloc(%[[ROWS]]) {{.*}}: memref<?xi32>
// INNER-NOT:   memref.alloc
// CHECK:       affine.for %[[I:.*]] = 0 to
// CELL-NEXT:     affine.for
// CELL:            affine.load %[[CELL]][0]
// ARRAY-NEXT:    affine.for
// ARRAY:           affine.load %[[ARRAY]][%[[I]]]
// ARRAY:       memref.dealloc %[[ARRAY]]
// INNER-NEXT:    affine.for {{.*}} iter_args
func.func @restarts_in_each_row(%A: memref<16x8xi32>, %n: index, %start: i32) {
  affine.for %i = 0 to %n {
    %unused = affine.for %j = 0 to 8 iter_args(%sum = %start) -> i32 {
      %a = affine.load %A[%i, %j] : memref<16x8xi32>
      %next = arith.addi %sum, %a : i32
      affine.store %next, %A[%i, %j] : memref<16x8xi32>
      affine.yield %next : i32
    }
  }
  return
}

// One value runs through the whole nest, so every form has one cell, and it
// needs no guard even where the inner loop is empty.
// CHECK-LABEL: @spans_the_nest
// CHECK:       %[[CELL:.*]] = memref.alloca() : memref<1xi32>
// CHECK-NEXT:  affine.store %arg2, %[[CELL]][0]
// CHECK-NEXT:  affine.for
// CHECK-NEXT:    affine.for
// CHECK-NOT:       affine.if
// CHECK:           affine.store %{{.*}}, %[[CELL]][0]
// CHECK-NEXT:    } {inner}
// CHECK-NEXT:  } {outer}
// CHECK-NEXT:  %[[TOTAL:.*]] = affine.load %[[CELL]][0]
// CHECK-NEXT:  return %[[TOTAL]]
func.func @spans_the_nest(%A: memref<16x16xi32>, %n: index, %start: i32) -> i32 {
  %total = affine.for %i = 0 to %n iter_args(%outer = %start) -> i32 {
    %row = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%sum = %outer) -> i32 {
      %a = affine.load %A[%i, %j] : memref<16x16xi32>
      %next = arith.subi %a, %sum : i32
      affine.yield %next : i32
    } {inner}
    affine.yield %row : i32
  } {outer}
  return %total : i32
}

// The outer loop's yield happens on the inner loop's last iteration, j = 6.
// CHECK-LABEL:   @outer_loop_swaps
// CHECK-COUNT-2: memref.alloca()
// CHECK:         affine.for
// CHECK-NEXT:      affine.for
// CHECK:             affine.if
func.func @outer_loop_swaps(%A: memref<16x8xi32>, %n: index, %p: i32, %q: i32) -> i32 {
  %r:2 = affine.for %i = 0 to %n iter_args(%a = %p, %b = %q) -> (i32, i32) {
    affine.for %j = 0 to 8 step 3 {
      affine.store %a, %A[%i, %j] : memref<16x8xi32>
    }
    affine.yield %b, %a : i32, i32
  }
  return %r#1 : i32
}

// An array covers the range of a skewed, strided loop, and no more.
// CHECK-LABEL: @strided_rows
// ARRAY:       memref.alloc() {{.*}}: memref<4x5xi32>
// INNER:       iter_args
func.func @strided_rows(%A: memref<16x16xi32>, %start: i32) {
  affine.for %i = 2 to 6 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 12 step 2 {
      %unused = affine.for %k = 0 to 3 iter_args(%sum = %start) -> i32 {
        %a = affine.load %A[%j, %k + %i] : memref<16x16xi32>
        %next = arith.addi %sum, %a : i32
        affine.store %next, %A[%j, %k] : memref<16x16xi32>
        affine.yield %next : i32
      }
    }
  }
  return
}

// A point loop counts from the start of its tile.
// CHECK-LABEL: @tiled_rows
// ARRAY:       memref.alloc(%{{.*}}) {{.*}}: memref<?x4xi32>
// INNER:       iter_args
func.func @tiled_rows(%A: memref<16x3xi32>, %n: index, %start: i32) {
  affine.for %t = 0 to %n step 4 {
    affine.for %i = affine_map<(t) -> (t)>(%t) to min affine_map<(t)[n] -> (t + 4, n)>(%t)[%n] {
      %unused = affine.for %k = 0 to 3 iter_args(%sum = %start) -> i32 {
        %a = affine.load %A[%i, %k] : memref<16x3xi32>
        %next = arith.addi %sum, %a : i32
        affine.store %next, %A[%i, %k] : memref<16x3xi32>
        affine.yield %next : i32
      }
    }
  }
  return
}

// CHECK-LABEL: @inside_a_sequential_loop
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  arith.constant
// CELL-NEXT:   memref.alloca()
// CHECK:       affine.for
// INNER:         iter_args
func.func @inside_a_sequential_loop(%x: memref<16xi32>, %n: index, %start: i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %t = %zero to %n step %one {
    %total = affine.for %j = 0 to 8 iter_args(%sum = %start) -> i32 {
      %a = affine.load %x[%j] : memref<16xi32>
      %next = arith.addi %sum, %a : i32
      affine.yield %next : i32
    }
    memref.store %total, %x[%t] : memref<16xi32>
  }
  return
}

// Threads must not share a cell.
// CHECK-LABEL: @inside_a_parallel_loop
// CHECK-NEXT:  affine.parallel
// CELL-NEXT:     %[[CELL:.*]] = memref.alloc()
// CELL:          memref.dealloc %[[CELL]]
// INNER-NEXT:    iter_args
func.func @inside_a_parallel_loop(%A: memref<4x8xi32>, %y: memref<4xi32> {llvm.noalias}, %start: i32) {
  affine.parallel (%i) = (0) to (4) {
    %total = affine.for %j = 0 to 8 iter_args(%sum = %start) -> i32 {
      %a = affine.load %A[%i, %j] : memref<4x8xi32>
      %next = arith.addi %sum, %a : i32
      affine.yield %next : i32
    }
    affine.store %total, %y[%i] : memref<4xi32>
  } {polyperfect.options = "loops=affine"}
  return
}
