// A value that no memref can hold stays in iter_args, and the others move.
// DEFINE: %{check} = polyperfect-opt %s --allow-unregistered-dialect
// RUN: %{check} --affine-loop-perfection="strict carry=cell" | FileCheck %s
// RUN: %{check} --affine-loop-perfection="strict carry=array guard-op=select" | FileCheck %s
// RUN: %{check} --affine-loop-perfection="strict carry=innermost guard-op=scf" | FileCheck %s

// The transfers may touch anything, so they keep their order.
// CHECK-LABEL: @send_rows
// CHECK-NOT:   ub.poison : !queue.token
// CHECK:       memref.alloc
// CHECK-NOT:   ub.poison : !queue.token
// CHECK:       affine.for {{.*}} iter_args({{.*}}) -> (!queue.token{{(, !queue.token)*}}) {
// CHECK-NEXT:    affine.for {{.*}} -> (!queue.token{{(, !queue.token)*}}) {
// CHECK-NOT:       arith.select {{.*}} !queue.token
// CHECK:           "queue.open"
// CHECK:           "queue.send"
// CHECK:           "queue.close"
func.func @send_rows(%A: memref<6x4xi32>, %ready: !queue.token, %start: i32) -> (!queue.token, i32) {
  %done:2 = affine.for %i = 0 to 6 iter_args(%row = %ready, %total = %start) -> (!queue.token, i32) {
    %opened = "queue.open"(%row, %i) : (!queue.token, index) -> !queue.token
    %sent:2 = affine.for %j = 0 to 4 iter_args(%after = %opened, %sum = %total) -> (!queue.token, i32) {
      %a = affine.load %A[%i, %j] : memref<6x4xi32>
      %next = "queue.send"(%after, %a) : (!queue.token, i32) -> !queue.token
      %more = arith.addi %sum, %a : i32
      affine.yield %next, %more : !queue.token, i32
    }
    %closed = "queue.close"(%sent#0) : (!queue.token) -> !queue.token
    affine.yield %closed, %sent#1 : !queue.token, i32
  }
  return %done#0, %done#1 : !queue.token, i32
}

// CHECK-LABEL: @tensor
// CHECK:       affine.for {{.*}} iter_args({{.*}}) -> (tensor<4xi32>)
func.func @tensor(%t: tensor<4xi32>, %v: i32) -> tensor<4xi32> {
  %r = affine.for %i = 0 to 4 iter_args(%a = %t) -> tensor<4xi32> {
    %b = tensor.insert %v into %a[%i] : tensor<4xi32>
    affine.yield %b : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
