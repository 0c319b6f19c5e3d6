// Upstream's deallocation pipeline takes the output, and reads no poison.

// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t
// RUN: mlir-opt %s --lower-affine --buffer-deallocation-pipeline --convert-bufferization-to-memref -o %t.before
// RUN: mlir-opt %t --lower-affine --buffer-deallocation-pipeline --convert-bufferization-to-memref -o %t.after
// RUN: FileCheck %s --implicit-check-not=ub.poison < %t
// RUN: %same-result %t.before %t.after

// CHECK-LABEL: @fixed_size
// CHECK-NEXT: memref.alloc()
func.func @fixed_size(%out: memref<4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    %row = memref.alloc() : memref<3xi32>
    affine.for %j = 0 to 3 {
      affine.store %v, %row[%j] : memref<3xi32>
    }
    %x = affine.load %row[2] : memref<3xi32>
    affine.store %x, %out[%i] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: @carried
// CHECK: %[[NONE:.*]] = memref.reinterpret_cast
// CHECK: iter_args(%{{.*}} = %[[NONE]])
func.func @carried(%out: memref<4xi32>, %v: i32) {
  affine.for %i = 1 to 4 {
    %row = memref.alloc(%i) : memref<?xi32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %row[%j] : memref<?xi32>
    }
    %x = affine.load %row[0] : memref<?xi32>
    affine.store %x, %out[%i] : memref<4xi32>
  }
  return
}
