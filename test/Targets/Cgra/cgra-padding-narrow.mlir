// A run can reach the end of a 32-bit index, so a row of unknown length cannot
// grow. An inner loop keeps the iterations apart instead.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original strict" | FileCheck %s

module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  // CHECK:      affine.for %{{.*}} = 0 to %arg1 {
  // CHECK-NEXT:   affine.for %{{.*}} = 0 to {{[2-9]}} {
  func.func @squares(%y: memref<?xi32>, %n: index) {
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to %n {
        %old = affine.load %y[%j] : memref<?xi32>
        %new = arith.muli %old, %old : i32
        affine.store %new, %y[%j] : memref<?xi32>
      }
    }
    return
  }
}
