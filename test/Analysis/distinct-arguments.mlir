// The IR can show that two arguments do not overlap. Then the load runs again in each
// iteration, and needs no guard.

// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @unknown
// CHECK:       affine.if
func.func @unknown(%x: memref<4xi32>, %y: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %a = affine.load %x[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      %b = arith.addi %a, %a : i32
      affine.store %b, %y[%j] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: @one_is_noalias
// CHECK-NOT:   affine.if
func.func @one_is_noalias(%x: memref<4xi32>, %y: memref<4xi32> {llvm.noalias}) {
  affine.for %i = 0 to 4 {
    %a = affine.load %x[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.store %a, %y[%j] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: @distinct_objects
// CHECK-NOT:   affine.if
func.func private @distinct_objects(%p: memref<4xi32>, %q: memref<4xi32>) {
  %x, %y = memref.distinct_objects %p, %q : memref<4xi32>, memref<4xi32>
  affine.for %i = 0 to 4 {
    %a = affine.load %x[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.store %a, %y[%j] : memref<4xi32>
    }
  }
  return
}

// Nothing is said of a result and the operand that it stands for.
// CHECK-LABEL: @object_and_its_source
// CHECK:       affine.if
func.func private @object_and_its_source(%p: memref<4xi32>, %q: memref<4xi32>) {
  %x, %y = memref.distinct_objects %p, %q : memref<4xi32>, memref<4xi32>
  affine.for %i = 0 to 4 {
    %a = affine.load %x[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.store %a, %p[%j] : memref<4xi32>
    }
  }
  return
}

// Nor of the results of two such operations.
// CHECK-LABEL: @two_groups
// CHECK:       affine.if
func.func private @two_groups(%p: memref<4xi32>, %q: memref<4xi32>, %r: memref<4xi32>) {
  %x, %s = memref.distinct_objects %p, %r : memref<4xi32>, memref<4xi32>
  %t, %y = memref.distinct_objects %r, %q : memref<4xi32>, memref<4xi32>
  affine.for %i = 0 to 4 {
    %a = affine.load %x[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.store %a, %y[%j] : memref<4xi32>
    }
  }
  return
}
