// RUN: polyperfect-opt %s --perfect-for-hls="distinct-args strict validate" --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// Both loops carry a recurrence, so the nest is skewed.
// CHECK-LABEL: @in_place
// CHECK:       affine.for %[[WAVE:.*]] = 2 to 39
// CHECK-NEXT:    affine.for %{{.*}} = max {{.*}}(%[[WAVE]]) to min
func.func @in_place(%A: memref<20x20xf32>, %three: f32) {
  affine.for %i = 1 to 20 {
    affine.for %j = 1 to 20 {
      %up = affine.load %A[%i - 1, %j] : memref<20x20xf32>
      %left = affine.load %A[%i, %j - 1] : memref<20x20xf32>
      %sum = arith.addf %up, %left : f32
      %new = arith.divf %sum, %three : f32
      affine.store %new, %A[%i, %j] : memref<20x20xf32>
    }
  }
  return
}

// The columns are taken in turn, and the division stays between the loops.
// CHECK-LABEL: @substitute
// CHECK:       affine.for %[[COLUMN:.*]] = -1 to 39
// CHECK:           affine.for %{{.*}} = affine_map<(d0) -> (d0 + 1)>(%[[COLUMN]]) to 40
// CHECK-NOT:         affine.if
// CHECK:           }
// CHECK:         arith.divf
func.func @substitute(%T: memref<40x40xf32>, %x: memref<40xf32>) {
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %factor = affine.load %T[%i, %j] : memref<40x40xf32>
      %known = affine.load %x[%j] : memref<40xf32>
      %part = arith.mulf %factor, %known : f32
      %rest = affine.load %x[%i] : memref<40xf32>
      %less = arith.subf %rest, %part : f32
      affine.store %less, %x[%i] : memref<40xf32>
    }
    %rest = affine.load %x[%i] : memref<40xf32>
    %pivot = affine.load %T[%i, %i] : memref<40x40xf32>
    %value = arith.divf %rest, %pivot : f32
    affine.store %value, %x[%i] : memref<40xf32>
  }
  return
}

// One sum cannot be reordered, nor a triangle flattened, so the nest stays as it was.
// CHECK-LABEL: @one_sum
// CHECK-NEXT:  affine.for {{.*}} iter_args
// CHECK-NEXT:    affine.for {{.*}} iter_args
// CHECK-NOT:       affine.if
// CHECK:         affine.store
func.func @one_sum(%A: memref<20x20xf32>, %sums: memref<20xf32>, %zero: f32) -> f32 {
  %all = affine.for %i = 0 to 20 iter_args(%outer = %zero) -> f32 {
    %row = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%sum = %outer) -> f32 {
      %a = affine.load %A[%i, %j] : memref<20x20xf32>
      %next = arith.addf %sum, %a : f32
      affine.yield %next : f32
    }
    affine.store %row, %sums[%i] : memref<20xf32>
    affine.yield %row : f32
  }
  return %all : f32
}

// An array for the sums would have no fixed size.
// CHECK-LABEL: @any_rows
// CHECK-NOT:   memref.alloc
// CHECK:       return
func.func @any_rows(%n: index, %A: memref<?x8xf32>, %y: memref<?xf32>, %zero: f32) {
  affine.for %i = 0 to %n {
    %total = affine.for %j = 0 to 8 iter_args(%sum = %zero) -> f32 {
      %a = affine.load %A[%i, %j] : memref<?x8xf32>
      %next = arith.addf %sum, %a : f32
      affine.yield %next : f32
    }
    affine.store %total, %y[%i] : memref<?xf32>
  }
  return
}

// An interchange would be faster, but the directives speak of these loops.
// CHECK-LABEL: @directed
// CHECK:       affine.for %[[ROW:.*]] = 0 to 24
// CHECK:         affine.for %[[DOT:.*]] = 0 to 40
// CHECK:           affine.load %{{.*}}[%[[ROW]], %[[DOT]]]
// CHECK:         } {{.*}}pipeline_ii = 1
// CHECK:       affine.for %[[ROW:.*]] = 0 to 24
// CHECK:         affine.for %[[DOT:.*]] = 0 to 40
// CHECK:           affine.load %{{.*}}[%[[ROW]], %[[DOT]]]
// CHECK:         } {{.*}}unroll = 4
func.func @directed(%A: memref<24x40xf32>, %y: memref<24xf32>) {
  affine.for %i = 0 to 24 {
    affine.for %j = 0 to 40 {
      %a = affine.load %A[%i, %j] : memref<24x40xf32>
      %old = affine.load %y[%i] : memref<24xf32>
      %new = arith.addf %old, %a : f32
      affine.store %new, %y[%i] : memref<24xf32>
    } {pipeline_ii = 1 : ui32}
  }
  return
}

func.func @unrolled(%A: memref<24x40xf32>, %y: memref<24xf32>) {
  affine.for %i = 0 to 24 {
    affine.for %j = 0 to 40 {
      %a = affine.load %A[%i, %j] : memref<24x40xf32>
      %old = affine.load %y[%i] : memref<24xf32>
      %new = arith.mulf %old, %a : f32
      affine.store %new, %y[%i] : memref<24xf32>
    } {unroll = 4 : ui32}
  }
  return
}
