// An operation that is not known to be total stays under its guard.

// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection=strict | FileCheck %s

// CHECK-LABEL: @gather
// CHECK-NOT:  tensor.gather
// CHECK:      scf.if
// CHECK-NEXT:   tensor.gather
func.func @gather(%table: tensor<?xi32>, %keys: tensor<2x1xindex>, %isValid: i1, %out: memref<3x5xi32>) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 3 {
    scf.if %isValid {
      %found = tensor.gather %table[%keys] gather_dims([0]) : (tensor<?xi32>, tensor<2x1xindex>) -> tensor<2x1xi32>
      %first = tensor.extract %found[%zero, %zero] : tensor<2x1xi32>
      affine.for %j = 0 to 5 {
        affine.store %first, %out[%i, %j] : memref<3x5xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @static_slice
// CHECK-NOT:  tensor.extract_slice
// CHECK:      affine.if
// CHECK-NEXT:   tensor.extract_slice
func.func @static_slice(%table: tensor<?xi32>, %out: memref<3x5xi32>) {
  %zero = arith.constant 0 : index
  %size = tensor.dim %table, %zero : tensor<?xi32>
  affine.for %i = 0 to 3 {
    affine.if affine_set<()[size] : (size - 905 >= 0)>()[%size] {
      %tail = tensor.extract_slice %table[900] [5] [1] : tensor<?xi32> to tensor<5xi32>
      affine.for %j = 0 to 5 {
        %x = tensor.extract %tail[%j] : tensor<5xi32>
        affine.store %x, %out[%i, %j] : memref<3x5xi32>
      }
    }
  }
  return
}

// A second buffer of the tensor might not see the store.
// CHECK-LABEL: @buffer_of_a_tensor
// CHECK:      bufferization.to_buffer
// CHECK-NOT:  bufferization.to_buffer
func.func @buffer_of_a_tensor(%table: tensor<5xi32>, %out: memref<3x5xi32>, %v: i32) {
  affine.for %i = 0 to 3 {
    %copy = bufferization.to_buffer %table : tensor<5xi32> to memref<5xi32>
    affine.store %v, %copy[%i] : memref<5xi32>
    affine.for %j = 0 to 5 {
      %x = affine.load %copy[%j] : memref<5xi32>
      affine.store %x, %out[%i, %j] : memref<3x5xi32>
    }
  }
  return
}
