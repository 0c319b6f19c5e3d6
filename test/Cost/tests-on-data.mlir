// RUN: polyperfect-opt %s --affine-loop-perfection=loops=all --verify-diagnostics | FileCheck %s --check-prefix=PERFECT --implicit-check-not=polyperfect.
// RUN: polyperfect-opt %s --affine-loop-perfection="loops=all profitable" 2>&1 | FileCheck %s --check-prefix=PAYS

// A perfect nest runs a loop to its end, even where data let the input skip it.

// PAYS: tests-on-data.mlir:[[@LINE+3]]:{{.*}} nest left as it was: perfection would take
func.func @skipped_rows(%active: memref<8xi1>, %A: memref<8x40xf32>, %v: f32) {
  // expected-warning @below {{where data skip a loop or cut it short, the perfect form runs up to 40 times the input's iterations; flatten}}
  affine.for %i = 0 to 8 {
    %is_active = affine.load %active[%i] : memref<8xi1>
    scf.if %is_active {
      affine.for %j = 0 to 40 {
        affine.store %v, %A[%i, %j] : memref<8x40xf32>
      }
    }
  }
  return
}

// PAYS: tests-on-data.mlir:[[@LINE+5]]:{{.*}} nest left as it was: perfection would take
func.func @short_rows(%lengths: memref<8xi8>, %A: memref<8x255xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-warning @below {{runs up to 255 times the input's iterations}}
  affine.for %i = 0 to 8 {
    %byte = affine.load %lengths[%i] : memref<8xi8>
    %length = arith.index_castui %byte : i8 to index
    scf.for %j = %c0 to %length step %c1 {
      memref.store %v, %A[%i, %j] : memref<8x255xf32>
    }
  }
  return
}

// One side always runs, so the iterations only double.
func.func @either_side(%active: memref<8xi1>, %A: memref<8x40xf32>, %v: f32, %w: f32) {
  affine.for %i = 0 to 8 {
    %is_active = affine.load %active[%i] : memref<8xi1>
    scf.if %is_active {
      affine.for %j = 0 to 40 {
        affine.store %v, %A[%i, %j] : memref<8x40xf32>
      }
    } else {
      affine.for %j = 0 to 40 {
        affine.store %w, %A[%i, %j] : memref<8x40xf32>
      }
    }
  }
  return
}

// Only the last block is short.
func.func @blocks(%n: index, %size: index, %A: memref<?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %start = %c0 to %n step %size {
    %next = arith.addi %start, %size : index
    %end = arith.minsi %next, %n : index
    scf.for %i = %start to %end step %c1 {
      memref.store %v, %A[%i] : memref<?xf32>
    }
  }
  return
}

// Each worker takes every p-th element, so it needs at most ceil(n / p) steps.
// PERFECT-LABEL: func.func @strided_workers
// PERFECT: %[[STEPS:.*]] = arith.ceildivsi
// PERFECT: %[[CLAMPED:.*]] = affine.max {{.*}}[%[[STEPS]]]
// PERFECT: %[[LIMIT:.*]] = affine.max {{.*}}[%[[CLAMPED]]]
// PERFECT: affine.for
// PERFECT-NEXT: affine.for {{.*}} to min {{.*}}%[[LIMIT]]
func.func @strided_workers(%n: index, %p: index, %A: memref<?xf32>, %v: f32) {
  affine.for %worker = 0 to %p {
    scf.for %i = %worker to %n step %p {
      memref.store %v, %A[%i] : memref<?xf32>
    }
    affine.store %v, %A[%worker] : memref<?xf32>
  }
  return
}
