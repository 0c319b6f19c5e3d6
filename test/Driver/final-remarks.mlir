// The policy "final" keeps one remark for each location, name and category. Here
// all remarks have one location.

// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --strip-debuginfo --affine-loop-perfection="distinct-args siblings=distribute" \
// RUN:   --remarks-filter=polyperfect --remark-policy=final -o /dev/null 2> %t
// RUN: grep '\] Cost' %t | count 3
// RUN: grep '\] Perfected' %t | count 2

func.func @clear(%a: memref<4x4xi32>, %b: memref<4x4xi32>, %zero: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 { affine.store %zero, %a[%i, %j] : memref<4x4xi32> }
    affine.for %j = 0 to 3 { affine.store %zero, %b[%i, %j] : memref<4x4xi32> }
  }
  affine.for %i = 0 to 4 {
    affine.store %zero, %a[%i, 0] : memref<4x4xi32>
    affine.for %j = 0 to 4 { affine.store %zero, %b[%j, %i] : memref<4x4xi32> }
  }
  return
}
