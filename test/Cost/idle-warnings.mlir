// RUN: polyperfect-opt %s -o /dev/null --verify-diagnostics \
// RUN:   --affine-loop-perfection="siblings=concatenate strict"

func.func @constant_factor(%A: memref<20x20xf32>, %v: f32) {
  // expected-warning @below {{the perfect form runs 5.5 times the input's iterations}}
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to 20 {
      affine.for %j = 0 to 2 {
        affine.store %v, %A[%i, %j] : memref<20x20xf32>
      }
    }
    affine.for %i = 0 to 2 {
      affine.for %j = 0 to 20 {
        affine.store %v, %A[%i, %j] : memref<20x20xf32>
      }
    }
  }
  return
}

func.func @higher_degree(%A: memref<?x?xf32>, %n: index, %v: f32) {
  // expected-warning @below {{the iterations grow in degree}}
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to %n {
      affine.for %j = 0 to 3 {
        affine.store %v, %A[%i, %j] : memref<?x?xf32>
      }
    }
    affine.for %i = 0 to 3 {
      affine.for %j = 0 to %n {
        affine.store %v, %A[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// An epilogue needs its iterations even where the inner loop has none.
func.func @no_waste(%A: memref<20x20xf32>, %v: f32) {
  affine.for %i = 0 to 20 {
    affine.for %j = 18 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %A[%i, %j] : memref<20x20xf32>
    }
    affine.store %v, %A[%i, %i] : memref<20x20xf32>
  }
  return
}
