// RUN: polyperfect-opt %s --affine-loop-perfection=bounds=rectangular -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,BOX --implicit-check-not='affine.for {{.*}}#map' < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %t --affine-loop-perfection=bounds=rectangular | diff - %t

// RUN: polyperfect-opt %s --affine-loop-perfection=bounds=normalized -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,NORMAL --implicit-check-not=step < %t
// RUN: %same-result %s %t

// A perfect nest gets the form too.
// CHECK-LABEL: @triangle
// BOX:           %[[N:.*]] = affine.max {{.*}}[%arg1]
// BOX:           affine.for %{{.*}} = 2 to %[[N]] step 3
// NORMAL:        affine.for %{{.*}} = 0 to %{{[0-9]+}} {
// CHECK-NEXT:      affine.for %{{.*}} = 0 to %{{[0-9]+}} {
// CHECK-NEXT:        affine.if
func.func @triangle(%A: memref<16x16xi32>, %n: index, %v: i32) {
  affine.for %i = 2 to %n step 3 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.store %v, %A[%i, %j] : memref<16x16xi32>
    }
  }
  return
}

// A tile is counted from its start, not over the whole range.
// CHECK-LABEL: @tile
// CHECK:         affine.for %{{.*}} = 0 to
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 4 {
func.func @tile(%x: memref<16xi32>, %v: i32) {
  affine.for %t = 0 to 14 step 4 {
    affine.store %v, %x[%t + 2] : memref<16xi32>
    affine.for %i = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0) -> (d0 + 4, 14)>(%t) {
      %a = affine.load %x[%i] : memref<16xi32>
      %b = arith.addi %a, %v : i32
      affine.store %b, %x[%i] : memref<16xi32>
    }
  }
  return
}
