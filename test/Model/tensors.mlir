// The output bufferizes in place, as the input does.

// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t --lower-affine --one-shot-bufferize -o /dev/null
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection="strict statements=distribute" \
// RUN:   | mlir-opt --lower-affine --one-shot-bufferize -o /dev/null

// The scalar is carried, and the tensors are made again.
// CHECK-LABEL: @made_from_a_load
// CHECK:      iter_args({{.*}}) -> (i32)
// CHECK:        tensor.from_elements
// CHECK-NEXT:   tensor.insert
func.func @made_from_a_load(%A: memref<4x2xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    %x = affine.load %A[%i, 0] : memref<4x2xi32>
    %pair = tensor.from_elements %x, %v : tensor<2xi32>
    %zero = arith.constant 0 : index
    %twice = tensor.insert %v into %pair[%zero] : tensor<2xi32>
    affine.for %j = 0 to 2 {
      %y = tensor.extract %twice[%j] : tensor<2xi32>
      %z = arith.addi %y, %x : i32
      affine.store %z, %A[%i, %j] : memref<4x2xi32>
    }
  }
  return
}

// CHECK-LABEL: @updated_around_the_loop
// CHECK:      affine.for {{.*}} -> (tensor<4xi32>)
// CHECK-NEXT:   affine.for {{.*}} -> (tensor<4xi32>)
func.func @updated_around_the_loop(%A: memref<4x3xi32>, %v: i32) -> i32 {
  %one = arith.constant 1 : index
  %empty = tensor.empty() : tensor<4xi32>
  %all = affine.for %i = 0 to 4 iter_args(%outer = %empty) -> tensor<4xi32> {
    %reset = tensor.insert %v into %outer[%i] : tensor<4xi32>
    %summed = affine.for %j = 0 to 3 iter_args(%inner = %reset) -> tensor<4xi32> {
      %x = affine.load %A[%i, %j] : memref<4x3xi32>
      %old = tensor.extract %inner[%i] : tensor<4xi32>
      %new = arith.addi %old, %x : i32
      %next = tensor.insert %new into %inner[%i] : tensor<4xi32>
      affine.yield %next : tensor<4xi32>
    }
    %sum = tensor.extract %summed[%i] : tensor<4xi32>
    %square = arith.muli %sum, %sum : i32
    %done = tensor.insert %square into %summed[%i] : tensor<4xi32>
    affine.yield %done : tensor<4xi32>
  }
  %result = tensor.extract %all[%one] : tensor<4xi32>
  return %result : i32
}
