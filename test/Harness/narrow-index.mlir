// Sums of indices wrap at the width that the module states, and only there.
// RUN: sed 's/%%sum, %%big/%%wide, %%big/' %s > %t.wrong.mlir
// RUN: not %same-result %s %t.wrong.mlir | FileCheck %s
// RUN: sed 's/index, 16/index, 64/' %s > %t.64.mlir
// RUN: sed 's/index, 16/index, 64/' %t.wrong.mlir > %t.64.right.mlir
// RUN: %same-result %t.64.mlir %t.64.right.mlir

// CHECK: @at_least: different results
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 16 : i32>>} {
  func.func @at_least() -> i1 {
    %a = memref.alloca() : memref<index>
    %constant = arith.constant 20000 : index
    memref.store %constant, %a[] : memref<index>
    %big = memref.load %a[] : memref<index>
    %one = arith.constant 1 : index
    %sum = arith.addi %big, %one : index
    %wide = arith.addi %big, %big : index
    %holds = arith.cmpi sge, %sum, %big : index
    return %holds : i1
  }
}
