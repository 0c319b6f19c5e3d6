// MLIR lowers `ceildiv` by negating a negative dividend, which overflows for the least
// index. The original is not defined there, so that size refutes nothing.

// RUN: polyperfect-opt %s --lower-affine -o %t
// RUN: %python %S/status.py polyperfect-validate %s %t | FileCheck %s
// CHECK: @halves: proved{{$}}

module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  func.func @halves(%A: memref<8xi32>, %n: index, %v: i32) {
    affine.for %i = 0 to affine_map<()[n] -> (n ceildiv 2)>()[%n] {
      affine.store %v, %A[%i] : memref<8xi32>
    }
    return
  }
}
