// RUN: polyperfect-opt --affine-perfection-legality %s -o /dev/null 2>&1 | FileCheck %s
// RUN: polyperfect-opt --affine-perfection-legality=max-operations=20 %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET
// RUN: not polyperfect-opt --affine-perfection-legality=max-operations=0 %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ZERO
// ZERO: error: option 'max-operations' must be positive

func.func @arguments_may_overlap(%x: memref<4xi32>, %y: memref<4xi32>) {
  // CHECK: :[[#@LINE+2]]:3: remark: simple sinking is illegal for all sizes; if the arguments overlap,
  // BUDGET: :[[#@LINE+1]]:3: remark: cannot tell whether simple sinking is legal: the budget is spent
  affine.for %i = 0 to 4 {
    %a = affine.load %x[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      %twice = arith.addi %a, %a : i32
      affine.store %twice, %y[%j] : memref<4xi32>
    }
  }
  return
}

func.func @product_bound(%y: memref<4xi32>, %n: index, %v: i32) {
  // CHECK: :[[#@LINE+1]]:3: remark: cannot tell whether simple sinking is legal: a bound is not quasi-affine
  affine.for %i = 0 to 4 {
    affine.store %v, %y[%i] : memref<4xi32>
    affine.for %j = 0 to affine_map<(i)[n] -> (i * n)>(%i)[%n] {
    }
  }
  return
}

func.func @tensor_recurrence(%t: tensor<4xi32>, %v: i32) -> tensor<4xi32> {
  // CHECK: :[[#@LINE+1]]:8: remark: cannot tell whether simple sinking is legal: no memref can hold
  %r = affine.for %i = 0 to 4 iter_args(%a = %t) -> tensor<4xi32> {
    affine.for %j = 0 to 4 {
    }
    %b = tensor.insert %v into %a[%i] : tensor<4xi32>
    affine.yield %b : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

func.func @too_large_to_run(%y: memref<?xi32>, %s: memref<i32>, %v: i32) {
  // CHECK: :[[#@LINE+2]]:3: remark: simple sinking may be illegal for all sizes; no run confirmed it
  // CHECK: note: empty loop: {{.*}} { [i0 = 0] }
  affine.for %i = 0 to 4000000000000 {
    affine.store %v, %y[%i] : memref<?xi32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
    }
  }
  return
}

func.func private @declaration()
