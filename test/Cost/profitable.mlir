// RUN: polyperfect-opt %s --mlir-print-local-scope -o %t \
// RUN:   --affine-loop-perfection="profitable strict distinct-args" 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark: < %t.remarks
// RUN: %same-result %s %t --distinct-args

// With launches this dear, every nest gains.
// RUN: polyperfect-opt %s -o /dev/null \
// RUN:   --affine-loop-perfection="profitable distinct-args launch-cycles=1000" 2>&1 | count 0

// CHECK-LABEL: @short_rows
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.for
// CHECK-NEXT:        affine.if
func.func @short_rows(%A: memref<8x4xi32>, %y: memref<8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %y[%i] : memref<8xi32>
    affine.for %j = 0 to 4 {
      affine.store %v, %A[%i, %j] : memref<8x4xi32>
    }
  }
  return
}

// CHECK-LABEL: @long_rows
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.store
// CHECK-NEXT:      affine.for
func.func @long_rows(%A: memref<8x64xi32>, %y: memref<8xi32>, %v: i32) {
  // REMARK: :[[@LINE+1]]:3: remark: nest left as it was: perfection would take 1040 cycles, and the input takes 640
  affine.for %i = 0 to 8 {
    affine.store %v, %y[%i] : memref<8xi32>
    affine.for %j = 0 to 64 {
      affine.store %v, %A[%i, %j] : memref<8x64xi32>
    }
  }
  return
}

// The time loop stays, and the short rows inside it are perfected.
// CHECK-LABEL: @inner_only
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 4
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 8
// CHECK-NEXT:        affine.for %{{.*}} = 0 to 4
// CHECK:           affine.for %{{.*}} = 0 to 200
// CHECK-NEXT:        affine.load
func.func @inner_only(%A: memref<8x4xi32>, %y: memref<200xi32>, %v: i32) {
  // REMARK: :[[@LINE+1]]:3: remark: outer loops left as they were: perfection would take {{[0-9]+}} cycles, and the input takes {{[0-9]+}}; with the nest inside them perfected, it takes
  affine.for %t = 0 to 4 {
    affine.for %i = 0 to 8 {
      affine.store %v, %y[%i] : memref<200xi32>
      affine.for %j = 0 to 4 {
        affine.store %v, %A[%i, %j] : memref<8x4xi32>
      }
    }
    affine.for %k = 0 to 200 {
      %a = affine.load %y[%k] : memref<200xi32>
      affine.store %a, %y[%k] : memref<200xi32>
    }
  }
  return
}
