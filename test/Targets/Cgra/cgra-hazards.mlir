// Point 8 of the CGRA contract. The order of the loops is fixed, so that no
// interchange hides the rewrites.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original strict" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// No hazard is left for a second run to name.
// RUN: polyperfect-opt %t --perfect-for-cgra="host-loops=none distinct-args schedule=original guard-op=scf memory-hazards=warn" \
// RUN:   2>&1 | FileCheck %s --check-prefix=CLEAN
// CLEAN-NOT: at a distance of

// `warn` keeps the form, and is no error even with `strict`.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original memory-hazards=warn strict" -o %t.warn \
// RUN:   2>&1 | FileCheck %s --check-prefix=WARN --implicit-check-not=warning:
// RUN: FileCheck %s --check-prefix=KEPT < %t.warn
// KEPT-NOT: {{iter_args.*poison|floordiv|arith.select}}

// CHECK-LABEL: @sum_in_memory
// CHECK:       affine.for %[[J:.*]] = 0 to 8 iter_args(%[[HELD:.*]] =
// CHECK:         %[[LATER:.*]] = arith.cmpi sgt, %[[J]],
// CHECK:         %[[OLD:.*]] = scf.if %[[LATER]]
// CHECK-NEXT:      scf.yield %[[HELD]]
// CHECK-NEXT:    } else {
// CHECK-NEXT:      affine.load %arg1
// CHECK:         %[[NEW:.*]] = arith.addi %[[OLD]],
// CHECK:         affine.yield %[[NEW]]
func.func @sum_in_memory(%A: memref<8x8xi32>, %y: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      // WARN: :[[#@LINE+2]]:14: warning: CGRA contract, point 8: this load may follow a store of its cell at a distance of 1, but the pipeline needs {{[2-9]}} iterations
      // WARN: :[[#@LINE+4]]:7: note: the earlier store
      %old = affine.load %y[%i] : memref<8xi32>
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %y[%i] : memref<8xi32>
    }
  }
  return
}

// CHECK-LABEL: @previous_element
// CHECK:       affine.for {{.*}} step 2 iter_args
// CHECK:         } else {
// CHECK-NEXT:      affine.load
func.func @previous_element(%x: memref<32xi32>, %n: index, %v: i32) {
  affine.for %i = 2 to %n step 2 {
    // WARN: :[[#@LINE+1]]:{{.*}} warning: {{.*}} distance of 1,
    %before = affine.load %x[%i - 2] : memref<32xi32>
    %square = arith.muli %before, %before : i32
    %next = arith.addi %square, %v : i32
    affine.store %next, %x[%i] : memref<32xi32>
  }
  return
}

// Any two iterations may meet, so each gets idle ones after it.
// CHECK-LABEL: @histogram
// CHECK:       affine.for %{{.*}} = 0 to 16 {
// CHECK-NEXT:    affine.for %[[SLOT:.*]] = 0 to {{[2-9]}} {
// CHECK:           %[[FIRST:.*]] = arith.cmpi eq, %[[SLOT]],
// CHECK-NEXT:      scf.if %[[FIRST]] {
// CHECK-NEXT:        affine.load
func.func @histogram(%keys: memref<16xi32>, %counts: memref<4xi32>, %v: i32) {
  %mask = arith.constant 3 : i32
  affine.for %i = 0 to 16 {
    %key = affine.load %keys[%i] : memref<16xi32>
    %low = arith.andi %key, %mask : i32
    %bin = arith.index_cast %low : i32 to index
    // WARN: :[[#@LINE+1]]:{{.*}} warning: {{.*}} distance of 1,
    %old = memref.load %counts[%bin] : memref<4xi32>
    %new = arith.addi %old, %v : i32
    memref.store %new, %counts[%bin] : memref<4xi32>
  }
  return
}

// With `iter_args`, the innermost loop counts the idle iterations itself.
// CHECK-LABEL: @histogram_with_total
// CHECK:       affine.for %{{.*}} = 0 to %{{.*}} iter_args(%[[TOTAL:.*]] =
// CHECK-NOT:     affine.for
// CHECK:         } else {
// CHECK-NEXT:      scf.yield %[[TOTAL]]
func.func @histogram_with_total(%keys: memref<32xi32>, %counts: memref<4xi32>, %m: index, %n: index, %v: i32) -> i32 {
  %mask = arith.constant 3 : i32
  %result = affine.for %i = %m to %n step 3 iter_args(%total = %v) -> i32 {
    %key = affine.load %keys[%i + 2] : memref<32xi32>
    %low = arith.andi %key, %mask : i32
    %bin = arith.index_cast %low : i32 to index
    // WARN: :[[#@LINE+1]]:{{.*}} warning: {{.*}} distance of 1,
    %old = memref.load %counts[%bin] : memref<4xi32>
    %scaled = arith.muli %old, %key : i32
    %new = arith.addi %scaled, %key : i32
    memref.store %new, %counts[%bin] : memref<4xi32>
    %sum = arith.addi %total, %key : i32
    affine.yield %sum : i32
  }
  return %result : i32
}

// Only a short row is a hazard, so each row gets a few idle iterations.
// CHECK-LABEL: @rows_of_any_length
// CHECK:       %[[N:.*]] = affine.min #{{.*}}()[%arg2]
// CHECK:       %[[END:.*]] = affine.apply #{{.*}}()[%[[N]]]
// CHECK:       affine.for
// CHECK-NEXT:    affine.for %[[J:.*]] = 0 to %[[END]] {
// CHECK-NEXT:      %[[INSIDE:.*]] = arith.cmpi slt, %[[J]], %[[N]]
// CHECK-NEXT:      scf.if %[[INSIDE]] {
func.func @rows_of_any_length(%A: memref<4x16xi32>, %y: memref<16xi32>, %n: index) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to %n {
      // WARN: :[[#@LINE+1]]:{{.*}} warning: {{.*}} distance of 1,
      %old = affine.load %y[%j] : memref<16xi32>
      %a = affine.load %A[%i, %j] : memref<4x16xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %y[%j] : memref<16xi32>
    }
  }
  return
}

// CHECK-LABEL: @long_rows_need_nothing
// CHECK-NEXT:  affine.for %{{.*}} = 0 to 4 {
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 16 {
// CHECK-NEXT:      affine.load
func.func @long_rows_need_nothing(%A: memref<4x16xi32>, %y: memref<16xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 16 {
      %old = affine.load %y[%j] : memref<16xi32>
      %a = affine.load %A[%i, %j] : memref<4x16xi32>
      %new = arith.addi %old, %a : i32
      affine.store %new, %y[%j] : memref<16xi32>
    }
  }
  return
}

// The store to x[3] comes between the other store and the load.
// CHECK-LABEL: @another_writer
// CHECK-NOT:   iter_args
// CHECK:       return
func.func @another_writer(%x: memref<16xi32>, %v: i32) {
  affine.for %i = 1 to 16 {
    // WARN-DAG: :[[#@LINE+1]]:{{.*}} warning: {{.*}} distance of 1,
    %before = affine.load %x[%i - 1] : memref<16xi32>
    %next = arith.addi %before, %v : i32
    // WARN-DAG: :[[#@LINE+1]]:{{.*}} warning: {{.*}} distance of 1,
    affine.store %next, %x[%i] : memref<16xi32>
    // WARN-DAG: :[[#@LINE+2]]:{{.*}} warning: {{.*}} may overtake
    // WARN-DAG: :[[#@LINE+1]]:{{.*}} warning: {{.*}} distance of 1,
    affine.store %before, %x[3] : memref<16xi32>
  }
  return
}

// Neither store needs the load of its own cell, so each is tied to it.
// CHECK-LABEL: @swap
// CHECK:       %[[X:.*]] = affine.load %arg0
// CHECK:       %[[Y:.*]] = affine.load %arg1
// CHECK:       arith.select %{{.*}}, %[[Y]], %[[X]]
// CHECK:       arith.select %{{.*}}, %[[X]], %[[Y]]
func.func @swap(%x: memref<8xi32>, %y: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %a = affine.load %x[%i] : memref<8xi32>
    %b = affine.load %y[%i] : memref<8xi32>
    // WARN: :[[#@LINE+1]]:5: warning: CGRA contract, point 8: this store may overtake an access to its cell in the same iteration
    affine.store %b, %x[%i] : memref<8xi32>
    // WARN: :[[#@LINE+1]]:{{.*}} warning: {{.*}} may overtake
    affine.store %a, %y[%i] : memref<8xi32>
  }
  return
}

// On the diagonal both stores write the second value, so either may be last.
// CHECK-LABEL: @stores_that_meet
// CHECK:       %[[MEET:.*]] = arith.cmpi eq
// CHECK:       %[[VALUE:.*]] = arith.select %{{.*}}, %arg2, %arg1
// CHECK:       affine.store %[[VALUE]],
// CHECK:       affine.store %arg2,
func.func @stores_that_meet(%A: memref<8x8xi32>, %v: i32, %w: i32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %A[%i, %i] : memref<8x8xi32>
    // WARN: :[[#@LINE+1]]:{{.*}} warning: {{.*}} may overtake
    affine.store %w, %A[%i, 0] : memref<8x8xi32>
  }
  return
}
