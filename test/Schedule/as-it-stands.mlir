// With siblings=keep, a given schedule is applied and nothing is sunk. Values pass between its nests, and through the loop around them.
// RUN: polyperfect-opt %s --affine-export-scops="file=%t.json distinct-args" -o /dev/null
// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args strict validate siblings=keep schedule=%t.json" -o %t.same
// RUN: %same-result %s %t.same --distinct-args
// RUN: FileCheck %s --check-prefix=SAME < %t.same

// RUN: %python %S/edit_scops.py %t.json 'rows#0' \
// RUN:   'schedule={ S0[i] -> [i, 1, 0]; S1[i, j] -> [i, 2, j]; S2[i, j] -> [i, 0, -j]; S3[i] -> [i, 3, 0]; S4[i] -> [i, 4, 0] }' > %t.new.json
// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args strict validate siblings=keep schedule=%t.new.json" -o %t.new
// RUN: %same-result %s %t.new --distinct-args
// RUN: FileCheck %s < %t.new

// RUN: not polyperfect-opt %s --affine-loop-perfection="siblings=keep carry=cell schedule=%t.json" 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR: 'siblings=keep' leaves a file's schedule as it stands, which contradicts option 'carry'

// SAME-NOT: affine.if
// CHECK:      affine.for {{.*}} iter_args
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.store
// CHECK-NEXT:   }
// CHECK-NEXT:   affine.for {{.*}} iter_args
// CHECK-NOT:  affine.if
func.func @rows(%n: index, %A: memref<8x8xi32>, %B: memref<8x8xi32>, %y: memref<8xi32>, %zero: i32) -> i32 {
  %all = affine.for %i = 0 to 8 iter_args(%outer = %zero) -> i32 {
    %row = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%sum = %outer) -> i32 {
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      %next = arith.addi %sum, %a : i32
      affine.yield %next : i32
    }
    affine.for %j = 0 to 8 {
      affine.store %zero, %B[%i, %j] : memref<8x8xi32>
    }
    affine.store %row, %y[%i] : memref<8xi32>
    affine.yield %row : i32
  }
  return %all : i32
}
