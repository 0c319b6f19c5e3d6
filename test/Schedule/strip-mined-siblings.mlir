// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args schedule=isl tile-sizes=4" --mlir-print-local-scope -o %t 2>&1 \
// RUN:   | FileCheck %s --allow-empty --check-prefix=QUIET
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// The copy back is cut into strips, so the innermost loop spans a tile and not a row.
// QUIET-NOT:  warning
// CHECK:      affine.for %{{.*}} = 0 to 4 {
// CHECK-NEXT:   affine.for %{{.*}} = {{.*}}(d0 * 4)>{{.*}} to {{.*}}(d0 * 4 + 4)>
// CHECK-NEXT:   affine.if
func.func @power(%A: memref<40x40xi32>, %x: memref<40xi32>, %y: memref<40xi32>) {
  affine.for %t = 0 to 12 {
    affine.for %i = 0 to 40 {
      affine.for %j = 0 to 40 {
        %a = affine.load %A[%i, %j] : memref<40x40xi32>
        %b = affine.load %x[%j] : memref<40xi32>
        %old = affine.load %y[%i] : memref<40xi32>
        %term = arith.muli %a, %b : i32
        %new = arith.addi %old, %term : i32
        affine.store %new, %y[%i] : memref<40xi32>
      }
    }
    affine.for %i = 0 to 40 {
      %sum = affine.load %y[%i] : memref<40xi32>
      affine.store %sum, %x[%i] : memref<40xi32>
    }
  }
  return
}
