// The search shifts the division of a forward substitution, which gives it an iteration of
// its own. That iteration is peeled, so the loads of the others need no branch.

// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args strict validate" -o %t --remarks-filter-passed=polyperfect 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args
// REQUIRES: mlir-22

// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args strict siblings=concatenate" | FileCheck %s --check-prefix=WHOLE
// WHOLE-COUNT-2: affine.for
// WHOLE-NOT:     affine.for

// REMARK: (schedule, peel
// CHECK:      affine.for %{{.*}} = 0 to 1 {
// CHECK:        arith.divf
// CHECK:      affine.for %{{.*}} = 0 to 29
// CHECK-NOT:    scf.yield
// CHECK:      return
func.func @substitute(%T: memref<30x30xf32>, %x: memref<30xf32>) {
  affine.for %row = 0 to 30 {
    affine.for %column = 0 to affine_map<(i) -> (i)>(%row) {
      %factor = affine.load %T[%row, %column] : memref<30x30xf32>
      %known = affine.load %x[%column] : memref<30xf32>
      %part = arith.mulf %factor, %known : f32
      %rest = affine.load %x[%row] : memref<30xf32>
      %less = arith.subf %rest, %part : f32
      affine.store %less, %x[%row] : memref<30xf32>
    }
    %rest = affine.load %x[%row] : memref<30xf32>
    %pivot = affine.load %T[%row, %row] : memref<30x30xf32>
    %value = arith.divf %rest, %pivot : f32
    affine.store %value, %x[%row] : memref<30xf32>
  }
  return
}
