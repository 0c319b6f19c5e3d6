// The search makes the sum an array, and gives the loop of one iteration no loop
// of its own. That order cannot stay parallel, so the nest gets the original one.

// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all distinct-args schedule=pipeline' -o %t 2> %t.err
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=imperfect < %t.err
// RUN: %same-result %s %t --distinct-args

// REMARK: nest kept in its original order: this 'affine.parallel' would not stay parallel
// CHECK:      memref.alloc
// CHECK:      affine.parallel
// CHECK-NEXT:   affine.parallel
// CHECK-NEXT:     affine.for
func.func @pairs_and_rest(%n: index, %m: index, %x: memref<64x64xf32>, %y: memref<64xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.parallel (%once) = (0) to (1) {
    affine.parallel (%i) = (0) to (symbol(%n)) {
      %halves:2 = affine.for %j = 0 to affine_map<()[m] -> (m - 1)>()[%m] step 2
          iter_args(%even = %zero, %odd = %zero) -> (f32, f32) {
        %a = affine.load %x[%i, %j] : memref<64x64xf32>
        %new_even = arith.addf %even, %a : f32
        %b = affine.load %x[%i, %j + 1] : memref<64x64xf32>
        %new_odd = arith.addf %odd, %b : f32
        affine.yield %new_even, %new_odd : f32, f32
      }
      %both = arith.addf %halves#0, %halves#1 : f32
      %total = affine.for %j = affine_map<()[m] -> (m floordiv 2 * 2)>()[%m] to %m
          iter_args(%sum = %both) -> f32 {
        %a = affine.load %x[%i, %j] : memref<64x64xf32>
        %new = arith.addf %sum, %a : f32
        affine.yield %new : f32
      }
      affine.store %total, %y[%i] : memref<64xf32>
    }
  }
  return
}
