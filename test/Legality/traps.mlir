// Repeated code must not run where the original had freed its buffer or ended.

// RUN: polyperfect-opt --affine-perfection-legality=distinct-args %s --verify-diagnostics -o /dev/null

func.func @load_then_free(%cell: memref<i32>, %out: memref<i32>, %n: index) {
  // expected-remark @below {{illegal for}}
  affine.for %i = 0 to 1 {
    // expected-note @below {{freed buffer: when this load is repeated, its buffer may have been freed in [arg2] -> { [i0 = 0, i1] : 0 < i1 < arg2 }}}
    %x = affine.load %cell[] : memref<i32>
    affine.store %x, %out[] : memref<i32>
    memref.dealloc %cell : memref<i32>
    // expected-note @below {{empty loop}}
    affine.for %j = 0 to %n {
    }
  }
  return
}

func.func @division_after_a_check(%d: index, %out: memref<index>) {
  // expected-remark @below {{illegal for all sizes}}
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      %isFine = arith.cmpi sgt, %d, %j : index
      cf.assert %isFine, "too small"
    }
    // expected-note @below {{early trap}}
    %q = arith.divui %i, %d : index
    affine.store %q, %out[] : memref<index>
  }
  return
}

// The load is within bounds, and the divisor is a constant.
func.func @no_trap_after_a_check(%d: index, %in: memref<3xindex>, %out: memref<index>) {
  %five = arith.constant 5 : index
  // expected-remark @below {{legal for all sizes}}
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      %isFine = arith.cmpi sgt, %d, %j : index
      cf.assert %isFine, "too small"
    }
    %x = affine.load %in[%i] : memref<3xindex>
    %q = arith.divui %x, %five : index
    affine.store %q, %out[] : memref<index>
  }
  return
}
