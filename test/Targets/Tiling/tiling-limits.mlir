// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --perfect-for-tiling="distinct-args max-scratch-bytes=4096 statements=sink" -o %t 2> %t.messages
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=SAYS --implicit-check-not=remark: --implicit-check-not=warning: < %t.messages
// RUN: polyperfect-opt %t --affine-loop-tile=tile-size=2 -o %t.tiled
// RUN: %same-result %s %t.tiled --distinct-args

// Different subscripts of this layout are different cells.
// CHECK-LABEL: @padded_rows
// CHECK-NOT:   scf.execute_region
func.func @padded_rows(%v: i32) -> i32 {
  %whole = memref.alloca() : memref<6x10xi32>
  %A = memref.subview %whole[0, 0] [6, 6] [1, 1] : memref<6x10xi32> to memref<6x6xi32, strided<[10, 1]>>
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 6 {
      affine.store %v, %A[%i, %j] : memref<6x6xi32, strided<[10, 1]>>
    }
  }
  %last = affine.load %whole[5, 5] : memref<6x10xi32>
  return %last : i32
}

// Upstream's tiling heeds no attribute of ours.
// CHECK-LABEL: @skipped_loop_inside
// CHECK:       scf.execute_region
func.func @skipped_loop_inside(%state: memref<2xi32>, %x: memref<6xi32>) {
  // SAYS-DAG: :[[#@LINE+1]]:3: remark: tiling this nest may reverse a dependence
  affine.for %i = 0 to 6 {
    %step = memref.load %x[%i] : memref<6xi32>
    affine.for %j = 0 to 5 {
      affine.for %k = 0 to 2 {
        %old = memref.load %state[%k] : memref<2xi32>
        %square = arith.muli %old, %old : i32
        %new = arith.addi %square, %step : i32
        memref.store %new, %state[%k] : memref<2xi32>
      } {polyperfect.skip}
    }
  }
  return
}

// CHECK-LABEL: @triangle
func.func @triangle(%A: memref<8x8xi32>, %v: i32) {
  // SAYS-DAG: :[[#@LINE+1]]:3: warning: the perfect form runs 1.8 times the input's iterations
  affine.for %i = 0 to 8 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 8 {
      affine.store %v, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// Each block fills the buffer before it reads it, so each gets a copy.
// CHECK-LABEL: @buffer_of_a_block
// CHECK:       memref.alloc() {{.*}}: memref<3x2x4xi32>
// CHECK-NOT:   scf.execute_region
func.func @buffer_of_a_block(%A: memref<6x8xi32>) {
  %row = memref.alloca() : memref<4xi32>
  affine.for %r = 0 to 3 {
    affine.for %c = 0 to 2 {
      affine.for %pass = 0 to 2 {
        affine.for %k = 0 to 4 {
          affine.if affine_set<(pass) : (pass == 0)>(%pass) {
            %a = affine.load %A[%r, %c * 4 + %k] : memref<6x8xi32>
            affine.store %a, %row[%k] : memref<4xi32>
          } else {
            %kept = affine.load %row[%k] : memref<4xi32>
            affine.store %kept, %A[%r + 3, %c * 4 + %k] : memref<6x8xi32>
          }
        }
      }
    }
  }
  return
}

// Here a row reads what the row before it left.
// CHECK-LABEL: @buffer_across_rows
// CHECK:       scf.execute_region
func.func @buffer_across_rows(%A: memref<6x4xi32>, %v: i32) {
  %row = memref.alloca() : memref<5xi32>
  affine.for %k = 0 to 5 {
    affine.store %v, %row[%k] : memref<5xi32>
  }
  // SAYS-DAG: :[[#@LINE+1]]:3: remark: tiling this nest may reverse a dependence
  affine.for %r = 0 to 6 {
    affine.for %k = 0 to 4 {
      %above = affine.load %row[%k + 1] : memref<5xi32>
      %a = affine.load %A[%r, %k] : memref<6x4xi32>
      affine.store %a, %row[%k] : memref<5xi32>
      affine.store %above, %A[%r, %k] : memref<6x4xi32>
    }
  }
  return
}

// A sum for each (i, j) would take 6400 bytes.
// CHECK-LABEL: @scratch_past_the_limit
// CHECK:       memref.alloc() {{.*}}: memref<40xi32>
// CHECK:       scf.execute_region
func.func @scratch_past_the_limit(%x: memref<3xi32>, %A: memref<40x40xi32>, %start: i32) {
  // SAYS-DAG: :[[#@LINE+2]]:3: warning: scratch of {{.*}} bytes would exceed max-scratch-bytes=4096
  // SAYS-DAG: :[[#@LINE+1]]:3: remark: tiling this nest may reverse a dependence
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to 40 {
      %total = affine.for %k = 0 to 3 iter_args(%sum = %start) -> i32 {
        %a = affine.load %x[%k] : memref<3xi32>
        %next = arith.subi %a, %sum : i32
        affine.yield %next : i32
      }
      affine.store %total, %A[%i, %j] : memref<40x40xi32>
    }
  }
  return
}

// CHECK-LABEL: @unrolled_loop_alone
// CHECK:       } {unroll = 2 : i32}
func.func @unrolled_loop_alone(%y: memref<6xi32>, %v: i32) {
  affine.for %i = 0 to 6 {
    affine.store %v, %y[%i] : memref<6xi32>
  } {unroll = 2 : i32}
  return
}
