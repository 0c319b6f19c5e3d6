// Each of these would overflow the stack if its buffer were made where the input makes none.
// RUN: polyperfect-opt %s --affine-loop-perfection -o %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection=flatten -o %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --perfect-for-tiling=%{fence} -o %t
// RUN: %same-result %s %t

// The loop around the nest is no level of it, and only its last trip has work.
func.func @in_a_while_loop(%out: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 1000000 : index
  %end = scf.while (%left = %trips) : (index) -> index {
    %more = arith.cmpi sgt, %left, %c0 : index
    scf.condition(%more) %left : index
  } do {
  ^bb0(%left: index):
    %is_last = arith.cmpi eq, %left, %c1 : index
    %rows = arith.select %is_last, %c1, %c0 : index
    scf.for %i = %c0 to %rows step %c1 {
      %row = memref.alloca() : memref<16xi32>
      %old = memref.load %out[] : memref<i32>
      affine.for %j = 0 to 16 {
        affine.store %old, %row[%j] : memref<16xi32>
      }
      %last = affine.load %row[15] : memref<16xi32>
      %new = arith.addi %last, %old : i32
      memref.store %new, %out[] : memref<i32>
    }
    %next = arith.subi %left, %c1 : index
    scf.yield %next : index
  }
  return
}

// The branch is never taken.
func.func @on_a_rare_path(%out: memref<4xi32>, %mode: index, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %out[%i] : memref<4xi32>
    affine.if affine_set<()[mode] : (mode - 100 == 0)>()[%mode] {
      %table = memref.alloca() : memref<8000000xi32>
      affine.for %j = 0 to 4 {
        affine.store %v, %table[%j] : memref<8000000xi32>
        %a = affine.load %table[0] : memref<8000000xi32>
        affine.store %a, %out[%j] : memref<4xi32>
      }
    }
  }
  return
}
