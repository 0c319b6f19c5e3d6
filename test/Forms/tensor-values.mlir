// RUN: polyperfect-opt %s --affine-loop-perfection=flatten --verify-diagnostics -o /dev/null
// RUN: polyperfect-opt %s --affine-loop-perfection="strict flatten tensors=values" | FileCheck %s --check-prefix=FLAT
// RUN: polyperfect-opt %s --affine-loop-perfection="strict tensors=values" | FileCheck %s

// FLAT:      affine.for %{{.*}} = 0 to 12 iter_args({{.*}}tensor<4xi32>
// FLAT-NOT:  .for
// CHECK:      affine.for %{{.*}} = 0 to 3 {
// CHECK-NEXT:   affine.for %{{.*}} = 0 to 4 iter_args
// CHECK:          call @start
// CHECK:          call @finish
func.func private @start(index) -> tensor<4xi32>
func.func private @finish(tensor<4xi32>)
func.func @accumulate(%step: tensor<4xi32>) {
  affine.for %i = 0 to 3 {
    %first = func.call @start(%i) : (index) -> tensor<4xi32>
    // expected-remark @below {{bufferize first, or pass tensors=values}}
    %last = affine.for %j = 0 to 4 iter_args(%sum = %first) -> tensor<4xi32> {
      %next = arith.addi %sum, %step : tensor<4xi32>
      affine.yield %next : tensor<4xi32>
    }
    func.call @finish(%last) : (tensor<4xi32>) -> ()
  }
  return
}
