// These forms look harmless while all sizes are equal.
// RUN: polyperfect-opt %s -o /dev/null --verify-diagnostics --affine-loop-perfection=siblings=concatenate

func.func @transposed(%A: memref<?x?xf32>, %m: index, %n: index, %v: f32) {
  // expected-warning @below {{times the input's iterations}}
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to %m {
      affine.for %j = 0 to %n {
        affine.store %v, %A[%i, %j] : memref<?x?xf32>
      }
    }
    affine.for %j = 0 to %n {
      affine.for %i = 0 to %m {
        affine.store %v, %A[%j, %i] : memref<?x?xf32>
      }
    }
  }
  return
}

// The sizes are extents.
func.func @extents(%A: memref<?x?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %A, %c0 : memref<?x?xf32>
  %n = memref.dim %A, %c1 : memref<?x?xf32>
  // expected-warning @below {{times the input's iterations}}
  scf.for %t = %c0 to %m step %c1 {
    scf.for %i = %c0 to %m step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        memref.store %v, %A[%i, %j] : memref<?x?xf32>
      }
    }
    scf.for %j = %c0 to %n step %c1 {
      scf.for %i = %c0 to %m step %c1 {
        memref.store %v, %A[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// Two sweeps of one shape waste nothing.
func.func @alike(%A: memref<?x?xf32>, %m: index, %n: index, %v: f32) {
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to %m {
      affine.for %j = 0 to %n {
        affine.store %v, %A[%i, %j] : memref<?x?xf32>
      }
    }
    affine.for %i = 0 to %m {
      affine.for %j = 0 to %n {
        affine.store %v, %A[%j, %i] : memref<?x?xf32>
      }
    }
  }
  return
}
