// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --perfect-for-tiling="distinct-args strict statements=sink" -o %t 2> %t.remarks
// RUN: FileCheck %s --implicit-check-not=iter_args --implicit-check-not=execute_region < %t
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark: < %t.remarks
// RUN: polyperfect-opt %t %if mlir-22 %{ --canonicalize %} --affine-loop-tile=tile-size=2 -o %t.tiled
// RUN: FileCheck %s --check-prefix=TILED < %t.tiled
// RUN: %same-result %s %t.tiled --distinct-args
// RUN: polyperfect-opt %t --affine-loop-coalescing -o %t.coalesced
// RUN: %same-result %s %t.coalesced --distinct-args
// RUN: polyperfect-opt %t --perfect-for-tiling=distinct-args | cmp - %t
// RUN: polyperfect-opt %s --perfect-for-tiling="distinct-args fence=false" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNFENCED --implicit-check-not=execute_region

// CHECK-LABEL:   @store_above_a_product
// TILED-LABEL:   @store_above_a_product
// TILED-COUNT-4: affine.for %{{.*}} = 0 to {{[0-9]}} step 2 {
func.func @store_above_a_product(%X: memref<4x6x6xi32>, %W: memref<6x6xi32>, %Y: memref<4x6x6xi32>,
                                 %done: memref<4xi32>, %v: i32) {
  affine.for %b = 0 to 4 {
    affine.store %v, %done[%b] : memref<4xi32>
    affine.for %i = 0 to 6 {
      affine.for %j = 0 to 6 {
        affine.for %k = 0 to 6 {
          %x = affine.load %X[%b, %i, %k] : memref<4x6x6xi32>
          %w = affine.load %W[%k, %j] : memref<6x6xi32>
          %product = arith.muli %x, %w : i32
          %old = affine.load %Y[%b, %i, %j] : memref<4x6x6xi32>
          %new = arith.addi %old, %product : i32
          affine.store %new, %Y[%b, %i, %j] : memref<4x6x6xi32>
        }
      }
    }
  }
  return
}

// CHECK-LABEL:   @strided_row_sums
// CHECK:         memref.alloc() {{.*}}: memref<6xi32>
// CHECK:         affine.for %{{.*}} = 0 to 6 {
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 4 {
// TILED-LABEL:   @strided_row_sums
// TILED-COUNT-2: affine.for %{{.*}} = 0 to {{[0-9]}} step 2 {
func.func @strided_row_sums(%A: memref<8x12xi32>, %y: memref<8xi32>, %start: i32) {
  affine.for %i = 2 to 8 {
    %total = affine.for %j = 1 to 12 step 3 iter_args(%sum = %start) -> i32 {
      %a = affine.load %A[%i, %j] : memref<8x12xi32>
      %next = arith.subi %a, %sum : i32
      affine.yield %next : i32
    }
    affine.store %total, %y[%i] : memref<8xi32>
  }
  return
}

// Tiles interleave the rows, so each row needs a cell of its own.
// CHECK-LABEL:   @scalar_cell_becomes_an_array
// CHECK:         memref.alloc() {{.*}}: memref<8xi32>
// TILED-LABEL:   @scalar_cell_becomes_an_array
// TILED-COUNT-2: affine.for %{{.*}} = 0 to 8 step 2 {
func.func @scalar_cell_becomes_an_array(%A: memref<8x8xi32>, %start: i32) {
  %sum = memref.alloca() : memref<i32>
  affine.for %i = 0 to 8 {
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

// CHECK-LABEL: @one_running_value
// CHECK:       scf.execute_region
// TILED-LABEL: @one_running_value
// TILED-NOT:   step
func.func @one_running_value(%A: memref<8x8xi32>, %start: i32) -> i32 {
  // REMARK: :[[#@LINE+2]]:{{.*}} remark: tiling this nest may reverse a dependence, so it is put in an scf.execute_region
  // UNFENCED: :[[#@LINE+1]]:{{.*}} warning: tiling this nest may reverse a dependence
  %r = affine.for %i = 0 to 8 iter_args(%outer = %start) -> i32 {
    %row = affine.for %j = 0 to 8 iter_args(%sum = %outer) -> i32 {
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %next = arith.subi %a, %sum : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %r : i32
}

// Coalescing multiplies the bounds, and -1 times -1 is one iteration.
// CHECK-LABEL: @negative_sizes
// CHECK:       affine.max
// TILED-LABEL: @negative_sizes
func.func @negative_sizes(%A: memref<16x16xi32>, %n: index, %m: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.store %v, %A[%i, %j] : memref<16x16xi32>
    }
  }
  return
}

// After coalescing, the guard adds a quotient, a remainder and a symbol.
// CHECK-LABEL: @triangle
func.func @triangle(%A: memref<16x16xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(i)[n] -> (n - i)>(%i)[%n] to %n {
      affine.store %v, %A[%i, %j] : memref<16x16xi32>
    }
  }
  return
}

// Coalescing would divide by the inner bound.
// CHECK-LABEL: @never_runs
// CHECK-NEXT:  return
func.func @never_runs(%A: memref<4x4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 0 {
      affine.store %v, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}
