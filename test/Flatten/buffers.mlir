// Memrefs and tensors that live for several trips.

// RUN: polyperfect-opt %s --affine-loop-perfection='flatten strict' -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t
// RUN: mlir-opt %t --lower-affine --one-shot-bufferize -o /dev/null

// CHECK-LABEL: @stack
// CHECK:      memref.alloca
// CHECK:      affine.for %{{.*}} = 0 to 24
func.func @stack(%x: memref<3x4xi32>) {
  affine.for %i = 0 to 3 {
    %row = memref.alloca() : memref<4xi32>
    affine.for %j = 0 to 4 {
      %v = affine.load %x[%i, %j] : memref<3x4xi32>
      affine.store %v, %row[3 - %j] : memref<4xi32>
    }
    affine.for %j = 0 to 4 {
      %v = affine.load %row[%j] : memref<4xi32>
      affine.store %v, %x[%i, %j] : memref<3x4xi32>
    }
  }
  return
}

// CHECK-LABEL: @heap
// CHECK:      affine.for {{.*}} memref<?xi32>
// CHECK:        memref.alloc(
// CHECK:        memref.dealloc
func.func @heap(%x: memref<3xi32>, %v: i32) {
  affine.for %i = 1 to 4 {
    %row = memref.alloc(%i) : memref<?xi32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %row[%j] : memref<?xi32>
    }
    %last = affine.load %row[%i - 1] : memref<?xi32>
    affine.store %last, %x[%i - 1] : memref<3xi32>
    memref.dealloc %row : memref<?xi32>
  }
  return
}

// A view is taken again where it is used.
// CHECK-LABEL: @view
// CHECK:      affine.for {{.*}} -> (index, index) {
// CHECK:        memref.subview
func.func @view(%x: memref<3x4xi32>, %v: i32) {
  affine.for %i = 0 to 3 {
    %row = memref.subview %x[%i, 0] [1, 4] [1, 1]
        : memref<3x4xi32> to memref<4xi32, strided<[1], offset: ?>>
    affine.for %j = 0 to 4 {
      affine.store %v, %row[%j] : memref<4xi32, strided<[1], offset: ?>>
    }
  }
  return
}

// A tensor that is updated on its way stays in one register.
// CHECK-LABEL: @tensor
// CHECK:      affine.for {{.*}} -> (tensor<4xi32>, index, {{(i1, )?}}index)
func.func @tensor(%v: i32) -> i32 {
  %c3 = arith.constant 3 : index
  %start = tensor.splat %v : tensor<4xi32>
  %r = affine.for %i = 0 to 3 iter_args(%t = %start) -> tensor<4xi32> {
    %u = affine.for %j = 0 to 4 iter_args(%a = %t) -> tensor<4xi32> {
      %old = tensor.extract %a[%i] : tensor<4xi32>
      %new = arith.addi %old, %v : i32
      %b = tensor.insert %new into %a[%j] : tensor<4xi32>
      affine.yield %b : tensor<4xi32>
    }
    %w = tensor.insert %v into %u[%i] : tensor<4xi32>
    affine.yield %w : tensor<4xi32>
  }
  %last = tensor.extract %r[%c3] : tensor<4xi32>
  return %last : i32
}

// CHECK-LABEL: @vectors
// CHECK:      affine.for %{{.*}} = 0 to 6
// CHECK:        vector.load
// CHECK:        vector.store
func.func @vectors(%x: memref<3x8xi32>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 8 step 4 {
      %v = affine.vector_load %x[%i, %j] : memref<3x8xi32>, vector<4xi32>
      %w = arith.addi %v, %v : vector<4xi32>
      affine.vector_store %w, %x[%i, %j] : memref<3x8xi32>, vector<4xi32>
    }
  }
  return
}
