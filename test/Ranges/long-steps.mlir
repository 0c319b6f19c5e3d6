// A loop with a long step can cover more than half of all indices, so the product of its step
// and a new counter may overflow. Such nests still become perfect.

// DEFINE: %{pass} =
// DEFINE: %{check} = polyperfect-opt %s %{pass} -o %t && %same-result %s %t
// REDEFINE: %{pass} = --affine-loop-perfection=strict
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-perfection="strict bounds=normalized guard-op=select"
// RUN: %{check}
// REDEFINE: %{pass} = --perfect-for-tiling="strict %{fence}"
// RUN: %{check}

func.func private @note(%log: memref<i64>, %k: index) {
  %factor = arith.constant 31 : i64
  %old = memref.load %log[] : memref<i64>
  %value = arith.index_cast %k : index to i64
  %moved = arith.muli %old, %factor : i64
  %new = arith.addi %moved, %value : i64
  memref.store %new, %log[] : memref<i64>
  return
}

func.func private @siblings(%log: memref<i64>, %from: index, %to: index, %n: index) {
  affine.for %i = 0 to 2 {
    affine.for %j = %from to %to step 1000 {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
    affine.for %j = 0 to %n step 512 {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
    func.call @note(%log, %i) : (memref<i64>, index) -> ()
  }
  return
}

func.func private @outer(%log: memref<i64>, %from: index, %to: index, %n: index) {
  affine.for %i = %from to %to step 1024 {
    func.call @note(%log, %i) : (memref<i64>, index) -> ()
    affine.for %j = 0 to %n {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
  }
  return
}

func.func @near_both_ends(%log: memref<i64>, %k: index) {
  %min = arith.constant -9223372036854775808 : index
  %low = arith.constant -9223372036854772000 : index
  %high = arith.constant 9223372036854770001 : index
  %top = arith.constant 9223372036854774000 : index
  %some = arith.constant 2500 : index
  call @siblings(%log, %min, %low, %some) : (memref<i64>, index, index, index) -> ()
  call @siblings(%log, %high, %top, %min) : (memref<i64>, index, index, index) -> ()
  call @siblings(%log, %top, %min, %k) : (memref<i64>, index, index, index) -> ()
  call @siblings(%log, %k, %some, %some) : (memref<i64>, index, index, index) -> ()
  call @outer(%log, %min, %low, %k) : (memref<i64>, index, index, index) -> ()
  call @outer(%log, %high, %top, %min) : (memref<i64>, index, index, index) -> ()
  return
}

// The input itself computes `i * 1024`, which limits the size.
func.func @blocks(%last: memref<index>, %n: index, %size: index) {
  affine.for %i = 0 to %n {
    affine.store %i, %last[] : memref<index>
    affine.for %j = affine_map<(i) -> (i * 1024)>(%i) to min affine_map<(i)[s] -> (i * 1024 + 1024, s)>(%i)[%size] {
      affine.store %j, %last[] : memref<index>
    }
  }
  return
}

// The limit that stays as a bound must not make the loop endless.
func.func private @window(%log: memref<i64>, %n: index, %from: index, %to: index) {
  affine.for %i = 0 to %n {
    affine.for %j = max affine_map<(i)[s] -> ((i + 1) mod 2, s)>(%i)[%from] to min affine_map<()[n, s] -> (n, s)>()[%n, %to] {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
    affine.for %j = 0 to 3 {
      func.call @note(%log, %j) : (memref<i64>, index) -> ()
    }
  }
  return
}

func.func @no_limits(%log: memref<i64>, %n: index) {
  %min = arith.constant -9223372036854775808 : index
  %max = arith.constant 9223372036854775807 : index
  call @window(%log, %n, %min, %max) : (memref<i64>, index, index, index) -> ()
  return
}
