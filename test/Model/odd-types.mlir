// Each of these is perfected or declined, and the output verifies.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection 2> /dev/null | FileCheck %s
// RUN: polyperfect-opt %s --affine-loop-perfection="carry=array guard-op=select" -o /dev/null
// RUN: polyperfect-opt %s --affine-loop-perfection=flatten -o /dev/null
// RUN: polyperfect-opt %s --perfect-for-cgra -o /dev/null
// RUN: polyperfect-opt %s --perfect-for-tiling -o /dev/null

func.func private @next() -> (vector<i32>, vector<[4]xf32>, si16, complex<f32>)
func.func private @take(vector<i32>, vector<[4]xf32>, si16, complex<f32>)

// CHECK-LABEL: @carried
// CHECK:       affine.for
// CHECK-NEXT:    affine.for
func.func @carried() {
  affine.for %i = 0 to 4 {
    %v:4 = func.call @next() : () -> (vector<i32>, vector<[4]xf32>, si16, complex<f32>)
    affine.for %j = 0 to 4 {
      func.call @take(%v#0, %v#1, %v#2, %v#3) : (vector<i32>, vector<[4]xf32>, si16, complex<f32>) -> ()
    }
  }
  return
}

// CHECK-LABEL: @rank_0_in_memory
// CHECK:       affine.for
// CHECK-NEXT:    affine.for
func.func @rank_0_in_memory(%x: memref<4xf32>, %cell: memref<f32>) {
  affine.for %i = 0 to 4 {
    %v = vector.load %cell[] : memref<f32>, vector<f32>
    affine.for %j = 0 to 4 {
      %w = arith.mulf %v, %v : vector<f32>
      vector.store %w, %x[%j] : memref<4xf32>, vector<f32>
    }
  }
  return
}

// arith has no constant of such a type, with which the reduction could start.
// CHECK-LABEL: @reductions
func.func @reductions(%A: memref<4x4xui16>, %B: memref<4x4xsi32>) -> (ui16, si32) {
  %r:2 = affine.parallel (%i) = (0) to (4) reduce ("minu", "maxs") -> (ui16, si32) {
    %a = affine.load %A[%i, 0] : memref<4x4xui16>
    %b = affine.load %B[%i, 0] : memref<4x4xsi32>
    affine.for %j = 1 to 4 {
      affine.store %a, %A[%i, %j] : memref<4x4xui16>
    }
    affine.yield %a, %b : ui16, si32
  }
  return %r#0, %r#1 : ui16, si32
}

// The extent is a symbol only as long as its view is not carried.
// CHECK-LABEL: @extent_of_a_view
func.func @extent_of_a_view(%x: memref<?xi32>, %n: index, %parts: index, %v: i32) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to %n {
    %size = arith.remui %n, %parts : index
    %part = memref.subview %x[0] [%size] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
    affine.for %j = 0 to %n {
      %extent = memref.dim %part, %c0 : memref<?xi32, strided<[1]>>
      affine.store %v, %x[%j + symbol(%extent)] : memref<?xi32>
    }
  }
  return
}
