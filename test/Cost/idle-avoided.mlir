// RUN: polyperfect-opt %s --mlir-print-local-scope -o %t --verify-diagnostics \
// RUN:   --affine-loop-perfection="strict distinct-args"
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// The last step alone writes the table, so its nest needs no other.
// CHECK-LABEL: @last_step
// CHECK:         affine.for %{{.*}} = 0 to 30
// CHECK:         affine.store
// CHECK:         affine.for %{{.*}} = 0 to 20
// CHECK-NOT:       affine.if
// CHECK:         return
func.func @last_step(%T: memref<20x20xi32>, %x: memref<20xi32>, %v: i32) {
  affine.for %t = 0 to 30 {
    affine.for %i = 0 to 20 {
      affine.store %v, %x[%i] : memref<20xi32>
    }
    affine.if affine_set<(t) : (t - 29 >= 0)>(%t) {
      affine.for %i = 0 to 20 {
        affine.for %j = 0 to 20 {
          affine.store %v, %T[%i, %j] : memref<20x20xi32>
        }
      }
    }
  }
  return
}

// A tall and a wide border, laid over each other, would fill a square.
// CHECK-LABEL: @borders
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 3
// CHECK-NEXT:      affine.for %{{.*}} = 0 to {{4|80}}
// CHECK-NEXT:        affine.for %{{.*}} = 0 to {{40|2}}
func.func @borders(%A: memref<40x40xi32>) {
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to 40 {
      affine.for %j = 0 to 2 {
        %a = affine.load %A[39 - %i, %j + 38] : memref<40x40xi32>
        affine.store %a, %A[%i, %j] : memref<40x40xi32>
      }
    }
    affine.for %i = 0 to 2 {
      affine.for %j = 0 to 40 {
        %a = affine.load %A[%i + 38, 39 - %j] : memref<40x40xi32>
        affine.store %a, %A[%i, %j] : memref<40x40xi32>
      }
    }
  }
  return
}

// Each of two tiles runs one of the siblings, and the later tile runs the
// earlier sibling. A third, in both tiles, ties them together.
// CHECK-LABEL: @two_tiles
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 40 {
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 2 {
// CHECK:         affine.for %{{.*}} = 0 to 40 {
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 40 {
func.func @two_tiles(%A: memref<40x40xi32>, %k: i32) {
  affine.for %tile = 0 to 2 {
    affine.if affine_set<(t) : (t - 1 == 0)>(%tile) {
      affine.for %i = 0 to 40 {
        affine.for %j = 0 to 40 {
          %a = affine.load %A[%j, %i] : memref<40x40xi32>
          affine.store %a, %A[%i, %j] : memref<40x40xi32>
        }
      }
    }
    affine.for %i = 0 to 40 {
      %a = affine.load %A[39 - %i, %i] : memref<40x40xi32>
      %b = arith.muli %a, %k : i32
      affine.store %b, %A[%i, %i] : memref<40x40xi32>
    }
    affine.if affine_set<(t) : (t == 0)>(%tile) {
      affine.for %i = 0 to 40 {
        affine.for %j = 0 to 2 {
          %a = affine.load %A[39 - %i, %j] : memref<40x40xi32>
          affine.store %a, %A[%j, %i] : memref<40x40xi32>
        }
      }
    }
  }
  return
}
