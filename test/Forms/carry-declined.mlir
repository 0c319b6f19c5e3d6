// RUN: polyperfect-opt %s --affine-loop-perfection=carry=cell 2>&1 | FileCheck %s
// RUN: not polyperfect-opt %s --affine-loop-perfection="carry=cell strict" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT

// CHECK:  :[[#@LINE+4]]:8: remark: {{.*}}no memref can hold a carried value of type tensor<4xi32>
// STRICT: :[[#@LINE+3]]:8: error: {{.*}}no memref can hold
// CHECK:  affine.for {{.*}} iter_args({{.*}}) -> (tensor<4xi32>)
func.func @tensor(%t: tensor<4xi32>, %v: i32) -> tensor<4xi32> {
  %r = affine.for %i = 0 to 4 iter_args(%a = %t) -> tensor<4xi32> {
    %b = tensor.insert %v into %a[%i] : tensor<4xi32>
    affine.yield %b : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
