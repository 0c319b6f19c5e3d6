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

func.func @symbol_starts_a_loop(%A: memref<2xf32>, %n: index, %v: f32) {
  // expected-warning @below {{if each symbol is 32, or 0 where it starts a loop}}
  affine.for %t = 0 to 3 {
    affine.for %i = %n to 20 {
      affine.for %j = 0 to 1 {
        affine.store %v, %A[0] : memref<2xf32>
      }
    }
    affine.for %i = 0 to 1 {
      affine.for %j = %n to 20 {
        affine.store %v, %A[1] : memref<2xf32>
      }
    }
  }
  return
}

// The siblings are long only while n is below 4.
func.func @idle_at_small_sizes(%A: memref<3xf32>, %n: index, %v: f32) {
  // expected-warning @below {{times the input's iterations at some small values of the symbols}}
  affine.for %t = 0 to min affine_map<()[n] -> (n, 2)>()[%n] {
    affine.for %i = affine_map<()[n] -> (n * 1000)>()[%n] to 4000 {
      affine.for %j = 0 to 1 {
        affine.store %v, %A[0] : memref<3xf32>
      }
    }
    affine.for %i = 0 to 1 {
      affine.for %j = affine_map<()[n] -> (n * 1000)>()[%n] to 4000 {
        affine.store %v, %A[1] : memref<3xf32>
      }
    }
  }
  return
}
