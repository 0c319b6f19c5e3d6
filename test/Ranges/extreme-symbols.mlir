// Callers pass the least and the greatest index, and the input overflows nowhere.

// DEFINE: %{pass} =
// DEFINE: %{check} = polyperfect-opt %s %{pass} -o %t && %same-result %s %t
// REDEFINE: %{pass} = --affine-loop-perfection=strict
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-perfection="strict bounds=normalized guard-op=select"
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-perfection="strict siblings=fuse guards=minimal"
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-perfection="strict schedule=isl tile-sizes=3"
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-perfection="strict flatten"
// RUN: %{check}
// REDEFINE: %{pass} = --perfect-for-tiling=%{fence}
// RUN: %{check}
// REDEFINE: %{pass} = --perfect-for-cgra
// RUN: %{check}

// Each nest folds its counters into one number, so each iteration and their order count.
func.func private @note(%log: memref<i64>, %k: index) {
  %factor = arith.constant 31 : i64
  %old = memref.load %log[] : memref<i64>
  %value = arith.index_cast %k : index to i64
  %moved = arith.muli %old, %factor : i64
  %new = arith.addi %moved, %value : i64
  memref.store %new, %log[] : memref<i64>
  return
}

// The symbols are only compared.
func.func private @limits(%log: memref<i64>, %low: index, %high: index) {
  affine.for %i = 0 to 4 {
    func.call @note(%log, %i) : (memref<i64>, index) -> ()
    affine.for %j = max affine_map<(i)[low] -> (i, low)>(%i)[%low] to min affine_map<()[high] -> (5, high)>()[%high] {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
    func.call @note(%log, %i) : (memref<i64>, index) -> ()
  }
  return
}

func.func @call_limits(%log: memref<i64>, %k: index) {
  %min = arith.constant -9223372036854775808 : index
  %max = arith.constant 9223372036854775807 : index
  call @limits(%log, %min, %max) : (memref<i64>, index, index) -> ()
  call @limits(%log, %max, %min) : (memref<i64>, index, index) -> ()
  call @limits(%log, %min, %k) : (memref<i64>, index, index) -> ()
  call @limits(%log, %k, %max) : (memref<i64>, index, index) -> ()
  call @limits(%log, %max, %max) : (memref<i64>, index, index) -> ()
  return
}

// The counters themselves are far from zero, so a new bound may not add to them.
func.func private @window(%log: memref<i64>, %from: index, %to: index) {
  affine.for %i = 0 to 2 {
    affine.for %j = %from to %to {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
    func.call @note(%log, %i) : (memref<i64>, index) -> ()
    affine.for %j = %from to %to {
      affine.for %k = %from to affine_map<(j) -> (j)>(%j) {
        func.call @note(%log, %k) : (memref<i64>, index) -> ()
      }
    }
  }
  return
}

func.func @call_window(%log: memref<i64>) {
  %min = arith.constant -9223372036854775808 : index
  %low = arith.constant -9223372036854775805 : index
  %high = arith.constant 9223372036854775804 : index
  %max = arith.constant 9223372036854775807 : index
  call @window(%log, %min, %low) : (memref<i64>, index, index) -> ()
  call @window(%log, %high, %max) : (memref<i64>, index, index) -> ()
  call @window(%log, %max, %min) : (memref<i64>, index, index) -> ()
  call @window(%log, %max, %max) : (memref<i64>, index, index) -> ()
  call @window(%log, %min, %min) : (memref<i64>, index, index) -> ()
  return
}

// Any negative size means no iteration.
func.func private @sizes(%log: memref<i64>, %rows: index, %columns: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %t = %c0 to %c3 step %c1 {
    func.call @note(%log, %t) : (memref<i64>, index) -> ()
    scf.for %i = %c0 to %rows step %c3 {
      func.call @note(%log, %i) : (memref<i64>, index) -> ()
    }
    scf.for %j = %c1 to %columns step %c1 {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
  }
  return
}

func.func @call_sizes(%log: memref<i64>, %k: index) {
  %min = arith.constant -9223372036854775808 : index
  call @sizes(%log, %min, %k) : (memref<i64>, index, index) -> ()
  call @sizes(%log, %k, %min) : (memref<i64>, index, index) -> ()
  call @sizes(%log, %min, %min) : (memref<i64>, index, index) -> ()
  return
}
