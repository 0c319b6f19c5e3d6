// RUN: polyperfect-opt %s --mlir-print-local-scope -o %t \
// RUN:   --affine-loop-perfection="schedule=pipeline strict distinct-args"
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// RUN: polyperfect-opt %s --mlir-print-local-scope --mlir-disable-threading \
// RUN:   --affine-loop-perfection="schedule=pipeline strict distinct-args" -o %t.again
// RUN: diff %t %t.again

// Arguments that may overlap allow no interchange.
// RUN: polyperfect-opt %s --affine-loop-perfection=schedule=pipeline \
// RUN:   | FileCheck %s --check-prefix=ALIAS
// ALIAS-LABEL: @opposite_sums
// ALIAS-NEXT:    affine.for %{{.*}} = 0 to 12
// ALIAS-NEXT:      affine.for %{{.*}} = 0 to 10
// ALIAS-NOT:     affine.for
// ALIAS:         return

// One body sums the rows and the columns. Each sum gets the order in which its
// cell changes with every iteration.
// CHECK-LABEL: @opposite_sums
// CHECK-NEXT:    affine.for %[[J:.*]] = 0 to 10
// CHECK-NEXT:      affine.for %[[I:.*]] = 0 to 12
// CHECK:             affine.store %{{.*}}, %arg1[%[[I]]]
// CHECK:         affine.for %[[I:.*]] = 0 to 12
// CHECK-NEXT:      affine.for %[[J:.*]] = 0 to 10
// CHECK:             affine.store %{{.*}}, %arg2[%[[J]]]
func.func @opposite_sums(%A: memref<12x10xi32>, %rows: memref<12xi32>, %columns: memref<10xi32>, %k: i32) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 10 {
      %a = affine.load %A[%i, %j] : memref<12x10xi32>
      %r = affine.load %rows[%i] : memref<12xi32>
      %rk = arith.muli %r, %k : i32
      %ra = arith.addi %rk, %a : i32
      affine.store %ra, %rows[%i] : memref<12xi32>
      %b = affine.load %A[%i, %j] : memref<12x10xi32>
      %c = affine.load %columns[%j] : memref<10xi32>
      %ck = arith.muli %c, %k : i32
      %cb = arith.addi %ck, %b : i32
      affine.store %cb, %columns[%j] : memref<10xi32>
    }
  }
  return
}

// All terms go to one cell, so every other order would reassociate the sum.
// CHECK-LABEL: @one_sum
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 12
// CHECK-NEXT:      affine.for %[[J:.*]] = 0 to 10
// CHECK-NEXT:        affine.load %arg0[%[[I]], %[[J]]]
func.func @one_sum(%A: memref<12x10xf32>, %sum: memref<1xf32>) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 10 {
      %a = affine.load %A[%i, %j] : memref<12x10xf32>
      %s = affine.load %sum[0] : memref<1xf32>
      %t = arith.addf %s, %a : f32
      affine.store %t, %sum[0] : memref<1xf32>
    }
  }
  return
}

// A short sum is cheapest in its register, in one nest.
// CHECK-LABEL: @register_sum
// CHECK-NOT:     memref.alloc
// CHECK:         iter_args
// CHECK:         return
func.func @register_sum(%A: memref<2x6xi32>, %y: memref<2xi32>, %zero: i32) {
  affine.for %i = 0 to 2 {
    %sum = affine.for %j = 0 to 6 iter_args(%s = %zero) -> i32 {
      %a = affine.load %A[%i, %j] : memref<2x6xi32>
      %t = arith.addi %s, %a : i32
      affine.yield %t : i32
    }
    affine.store %sum, %y[%i] : memref<2xi32>
  }
  return
}

// A long one is better spread over an array, whose cells take turns.
// CHECK-LABEL: @long_recurrence
// CHECK:         %[[ARRAY:.*]] = memref.alloc() {{.*}}: memref<24xi32>
// CHECK:         affine.for %{{.*}} = 0 to 16
// CHECK-NEXT:      affine.for %[[I:.*]] = 0 to 24
// CHECK:             affine.load %[[ARRAY]][%[[I]]]
// CHECK:         memref.dealloc %[[ARRAY]]
func.func @long_recurrence(%A: memref<24x16xi32>, %y: memref<24xi32>, %k: i32) {
  affine.for %i = 0 to 24 {
    %hash = affine.for %j = 0 to 16 iter_args(%h = %k) -> i32 {
      %a = affine.load %A[%i, %j] : memref<24x16xi32>
      %0 = arith.addi %h, %a : i32
      %1 = arith.muli %0, %k : i32
      %2 = arith.xori %1, %a : i32
      %3 = arith.muli %2, %2 : i32
      %4 = arith.subi %3, %0 : i32
      %5 = arith.muli %4, %k : i32
      affine.yield %5 : i32
    }
    affine.store %hash, %y[%i] : memref<24xi32>
  }
  return
}

// The two sweeps share their iterations, the second some way behind.
// CHECK-LABEL: @sweeps
// CHECK-COUNT-3: affine.for
// CHECK-NOT:     affine.for
// CHECK:         return
func.func @sweeps(%A: memref<16x16xi32>, %B: memref<16x16xi32>) {
  affine.for %t = 0 to 3 {
    affine.for %i = 1 to 15 {
      affine.for %j = 0 to 16 {
        %up = affine.load %A[%i - 1, %j] : memref<16x16xi32>
        %down = affine.load %A[%i + 1, %j] : memref<16x16xi32>
        %s = arith.addi %up, %down : i32
        affine.store %s, %B[%i, %j] : memref<16x16xi32>
      }
    }
    affine.for %i = 1 to 15 {
      affine.for %j = 0 to 16 {
        %up = affine.load %B[%i - 1, %j] : memref<16x16xi32>
        %down = affine.load %B[%i + 1, %j] : memref<16x16xi32>
        %s = arith.subi %up, %down : i32
        affine.store %s, %A[%i, %j] : memref<16x16xi32>
      }
    }
  }
  return
}
