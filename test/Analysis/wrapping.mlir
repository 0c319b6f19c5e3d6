// Arithmetic without a flag wraps, in a subscript, in a condition and in a bound.
// RUN: polyperfect-opt %s --affine-loop-perfection="siblings=distribute statements=distribute" -o %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection=schedule=isl -o %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection=flatten -o %t
// RUN: %same-result %s %t

// A ring buffer: the cursor comes round after four rows.
func.func @subscript(%ring: memref<256xi32>, %v: i32) {
  %stride = arith.constant 64 : i8
  affine.for %i = 0 to 6 {
    %row = arith.index_cast %i : index to i8
    %cursor = arith.muli %row, %stride : i8
    %at = arith.index_castui %cursor : i8 to index
    affine.for %j = 0 to 2 {
      %a = memref.load %ring[%at] : memref<256xi32>
      %b = arith.addi %a, %v : i32
      memref.store %b, %ring[%at] : memref<256xi32>
    }
    affine.for %j = 0 to 3 {
      %a = memref.load %ring[%at] : memref<256xi32>
      %b = arith.muli %a, %v : i32
      memref.store %b, %ring[%at] : memref<256xi32>
    }
  }
  return
}

// The sum turns negative from the third row on.
func.func @condition(%A: memref<4x4xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %near = arith.constant 9223372036854775806 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %v, %A[%i, %c0] : memref<4x4xi32>
    %sum = arith.addi %i, %near : index
    %has_wrapped = arith.cmpi slt, %sum, %c0 : index
    scf.if %has_wrapped {
      scf.for %j = %c1 to %c4 step %c1 {
        memref.store %v, %A[%i, %j] : memref<4x4xi32>
      }
    }
  }
  return
}

func.func @bound(%count: memref<i8>, %n: i8) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c120 = arith.constant 120 : i8
  scf.for %i = %c0 to %n step %c1 : i8 {
    %end = arith.addi %i, %c120 : i8
    scf.for %j = %c0 to %end step %c1 : i8 {
      %old = memref.load %count[] : memref<i8>
      %new = arith.addi %old, %c1 : i8
      memref.store %new, %count[] : memref<i8>
    }
  }
  return
}
