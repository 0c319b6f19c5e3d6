// The back end merges the host's equal blocks, and fails if they differ in an index.
// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args schedule=original strict" -o %t 2> /dev/null
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// CHECK-LABEL: func.func @upper(
// CHECK:         scf.for
// The entry into a loop does not end as its step does.
// CHECK:           %[[START:.*]] = arith.subi
// CHECK:           scf.for %{{.*}} = %[[START]]
// CHECK:             %[[FIRST:.*]] = scf.if %[[TEST:.*]] -> (i32) {
// CHECK-NEXT:          memref.load
// CHECK:             scf.if %[[TEST]] -> (i32) {
// CHECK-NEXT:          scf.yield %[[FIRST]]
// CHECK-NEXT:        } else {
// CHECK-NEXT:          memref.load
// CHECK:             call @upper_kernel0
func.func @upper(%A: memref<40x40xi32>, %x: memref<40xi32>) {
  affine.for %i = 0 to 40 {
    affine.for %j = affine_map<(i) -> (i + 1)>(%i) to 40 {
      %a = affine.load %A[%i, %j] : memref<40x40xi32>
      %b = affine.load %A[%j, %i] : memref<40x40xi32>
      %less = arith.cmpi slt, %a, %b : i32
      %start = scf.if %less -> i32 {
        %row = affine.load %x[%i] : memref<40xi32>
        scf.yield %row : i32
      } else {
        %column = affine.load %x[%j] : memref<40xi32>
        scf.yield %column : i32
      }
      affine.store %start, %A[%i, %j] : memref<40x40xi32>
      affine.for %k = 0 to affine_map<(j) -> (j)>(%j) {
        %old = affine.load %A[%i, %j] : memref<40x40xi32>
        %term = affine.load %x[%k] : memref<40xi32>
        %new = arith.muli %old, %term : i32
        affine.store %new, %A[%i, %j] : memref<40x40xi32>
      }
    }
  }
  return
}
