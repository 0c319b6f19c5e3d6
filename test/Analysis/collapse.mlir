// To collapse rows that are not contiguous is undefined, so that stays under its test.
// RUN: polyperfect-opt %s --affine-loop-perfection 2> /dev/null | FileCheck %s

// CHECK-LABEL: @unknown_strides
// CHECK-NOT:   memref.collapse_shape
// CHECK:       affine.for
// CHECK-NOT:   memref.collapse_shape
// CHECK:       {{affine|scf}}.if
// CHECK:         memref.collapse_shape
func.func @unknown_strides(%A: memref<2x3xi32, strided<[?, ?]>>, %n: index, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %A[0, 0] : memref<2x3xi32, strided<[?, ?]>>
    affine.for %j = 0 to %n {
      %all = memref.collapse_shape %A [[0, 1]] : memref<2x3xi32, strided<[?, ?]>> into memref<6xi32, strided<[?]>>
      affine.for %k = 0 to 6 {
        affine.store %v, %all[%k] : memref<6xi32, strided<[?]>>
      }
    }
  }
  return
}
