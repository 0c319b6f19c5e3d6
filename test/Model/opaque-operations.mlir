// Operations that the test harness cannot run.

// RUN: polyperfect-opt %s --allow-unregistered-dialect --affine-loop-perfection=strict | FileCheck %s

// An unregistered operation may do anything: even the load cannot be repeated.
// CHECK-LABEL: @unregistered
// CHECK:      ub.poison : !other.token
// CHECK:      affine.if
// CHECK-NEXT:   affine.load
// CHECK-NEXT:   "other.open"
// CHECK:      "other.use"
// CHECK-NEXT: affine.if
// CHECK-NEXT:   "other.close"
func.func @unregistered(%x: memref<4xi32> {llvm.noalias}) {
  affine.for %i = 0 to 4 {
    %v = affine.load %x[%i] : memref<4xi32>
    %token = "other.open"(%i) : (index) -> !other.token
    affine.for %j = 0 to 4 {
      "other.use"(%token, %v) : (!other.token, i32) -> ()
    }
    "other.close"(%token) : (!other.token) -> ()
  }
  return
}

// Indexing by a count that is not final could be out of bounds.
// CHECK-LABEL: @tensors
// CHECK:      affine.if
// CHECK-NEXT:   tensor.extract
// CHECK-NEXT:   tensor.insert
func.func @tensors(%table: tensor<4xf32>, %start: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %r = affine.for %i = 0 to 4 iter_args(%t = %start) -> tensor<4xf32> {
    %at = affine.for %j = 0 to 4 iter_args(%k = %c6) -> index {
      %less = arith.subi %k, %c1 : index
      affine.yield %less : index
    }
    %x = tensor.extract %table[%at] : tensor<4xf32>
    %next = tensor.insert %x into %t[%i] : tensor<4xf32>
    affine.yield %next : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// A pure operation that reads its surroundings stays in them.
// CHECK-LABEL: @surroundings
// CHECK-NEXT: "other.launch"
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.for
// CHECK-NEXT:       gpu.thread_id
func.func @surroundings() {
  "other.launch"() ({
    affine.for %i = 0 to 4 {
      %thread = gpu.thread_id x
      affine.for %j = 0 to 4 {
        "other.use"(%thread) : (index) -> ()
      }
    }
    "other.end"() : () -> ()
  }) : () -> ()
  return
}
