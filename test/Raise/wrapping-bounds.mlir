// A bound that may wrap is not affine, but the length of its loop still has a limit.
// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t
// RUN: %same-result %s %t

// For `m` just above the least index, both bounds wrap and the loop is short.
func.func private @window(%log: memref<index>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %log[] : memref<index>
    %from = arith.subi %i, %m : index
    %to = arith.addi %i, %m : index
    scf.for %j = %from to %to step %c1 {
      %old = memref.load %log[] : memref<index>
      %new = arith.addi %old, %j : index
      memref.store %new, %log[] : memref<index>
    }
  }
  return
}

// The distance between the first two bounds may be too large for an index.
func.func private @clipped(%log: memref<index>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %log[] : memref<index>
    %left = arith.subi %i, %m : index
    %right = arith.addi %i, %m : index
    %from = arith.maxsi %left, %c0 : index
    %to = arith.minsi %right, %n : index
    scf.for %j = %from to %to step %c1 {
      %old = memref.load %log[] : memref<index>
      %new = arith.addi %old, %j : index
      memref.store %new, %log[] : memref<index>
    }
  }
  return
}

// Where `n - i` wraps, the loop is endless.
func.func private @triangle(%log: memref<index>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c1 to %last step %c1 {
    memref.store %i, %log[] : memref<index>
    %rest = arith.subi %n, %i : index
    scf.for %j = %c0 to %rest step %c1 {
      %old = memref.load %log[] : memref<index>
      %new = arith.addi %old, %j : index
      memref.store %new, %log[] : memref<index>
    }
  }
  return
}

func.func @window_small(%log: memref<index>, %n: index, %m: index) {
  call @window(%log, %n, %m) : (memref<index>, index, index) -> ()
  return
}

func.func @window_far(%log: memref<index>, %n: index) {
  %low = arith.constant -9223372036854775805 : index
  call @window(%log, %n, %low) : (memref<index>, index, index) -> ()
  return
}

func.func @clipped_small(%log: memref<index>, %n: index, %m: index) {
  call @clipped(%log, %n, %m) : (memref<index>, index, index) -> ()
  return
}

func.func @clipped_far(%log: memref<index>, %n: index) {
  %half = arith.constant 4611686018427387904 : index
  call @clipped(%log, %n, %half) : (memref<index>, index, index) -> ()
  return
}

func.func @triangle_small(%log: memref<index>, %n: index, %m: index) {
  call @triangle(%log, %n, %m) : (memref<index>, index, index) -> ()
  return
}
