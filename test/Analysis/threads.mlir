// An operation that threads must reach together is never sunk or guarded.

// MLIR 19 takes fewer values as symbols.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection --verify-diagnostics | FileCheck %s

gpu.module @kernels {
  gpu.func @barrier_after_a_ragged_loop(%A: memref<2x64xi32>, %v: i32) kernel {
    %thread = gpu.thread_id x
    affine.for %i = 0 to 2 {
      affine.for %j = 0 to %thread {
        affine.store %v, %A[%i, %j] : memref<2x64xi32>
      }
      // expected-remark @below {{threads may have to reach this 'gpu.barrier' together}}
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @shuffle_before_a_ragged_loop(%A: memref<2x64xi32>, %v: i32, %width: i32) kernel {
    %thread = gpu.thread_id x
    affine.for %i = 0 to 2 {
      %lane = arith.index_cast %i : index to i32
      // expected-remark @below {{threads may have to reach this 'gpu.shuffle' together}}
      %theirs, %isValid = gpu.shuffle idx %v, %lane, %width : i32
      affine.for %j = 0 to %thread {
        affine.store %theirs, %A[%i, %j] : memref<2x64xi32>
      }
    }
    gpu.return
  }

  gpu.func @barrier_behind_a_ragged_sibling(%A: memref<2x64xi32>, %v: i32) kernel {
    %thread = gpu.thread_id x
    affine.for %i = 0 to 2 {
      // expected-remark @below {{together, so its body cannot be guarded}}
      affine.for %j = 0 to %thread {
        affine.store %v, %A[%i, %j] : memref<2x64xi32>
      }
      affine.for %j = 0 to 3 {
        gpu.barrier
      }
    }
    gpu.return
  }

  // CHECK-LABEL: @barrier_that_keeps_its_loops
  // CHECK:      affine.for
  // CHECK-NEXT:   affine.for
  // CHECK-NEXT:     affine.if
  // CHECK-NEXT:       affine.store
  // CHECK-NEXT:     }
  // CHECK-NEXT:     gpu.barrier
  gpu.func @barrier_that_keeps_its_loops(%A: memref<2xi32>, %v: i32) kernel {
    affine.for %i = 0 to 2 {
      affine.store %v, %A[%i] : memref<2xi32>
      affine.for %j = 0 to 3 {
        gpu.barrier
      }
    }
    gpu.return
  }
}

// Another thread writes the cell between the barriers, so it is no register.
// RUN: polyperfect-opt %s --affine-loop-perfection=guards=relaxed 2>/dev/null | FileCheck %s --check-prefix=CELL
// CELL-LABEL: @shared_cell
// CELL-NOT:   iter_args
// CELL:       omp.barrier
// CELL-NEXT:  affine.load
func.func @shared_cell(%A: memref<2x3xi32>, %v: i32) {
  %cell = memref.alloca() : memref<i32>
  omp.parallel {
    affine.for %i = 0 to 2 {
      affine.store %v, %cell[] : memref<i32>
      affine.for %j = 0 to 3 {
        omp.barrier
        %x = affine.load %cell[] : memref<i32>
        affine.store %x, %A[%i, %j] : memref<2x3xi32>
      }
    }
    omp.terminator
  }
  return
}
