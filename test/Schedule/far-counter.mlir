// The search fuses a loop that starts at 2^47 with one whose step is 2^32. The
// second counter is then a stride times a difference, as the products would overflow.

// RUN: polyperfect-opt %s -o %t --affine-loop-perfection='distinct-args schedule=pipeline flatten' 2>&1 | count 0
// RUN: %same-result %s %t --distinct-args

func.func @far_and_strided(%arg0: memref<32x32xi32>, %arg1: memref<32x32xi32>, %arg2: memref<32xi32>, %arg3: memref<32xi32>, %arg4: memref<i32>, %arg5: index, %arg6: index, %arg7: i32) -> i32 {
  %c1_i32 = arith.constant 1 : i32
  %c31_i32 = arith.constant 31 : i32
  %0 = affine.load %arg4[] : memref<i32>
  %c3074457345618258618 = arith.constant 3074457345618258618 : index
  %1 = arith.xori %arg5, %c3074457345618258618 : index
  %2 = affine.for %arg8 = 0 to affine_map<()[s0] -> ((s0 + 3) * 2048)>()[%arg5] step 2048 iter_args(%arg9 = %0) -> (i32) {
    %5 = affine.apply affine_map<(d0) -> (d0 floordiv 2048)>(%arg8)
    %6:2 = affine.for %arg10 = 140737488355330 to affine_map<(d0) -> (d0 + 140737488355328)>(%5) step 3 iter_args(%arg11 = %arg7, %arg12 = %arg7) -> (i32, i32) {
      %10 = affine.apply affine_map<(d0) -> (d0 - 140737488355328)>(%arg10)
      %11 = affine.load %arg1[%10 + 1, %10 * 2 + 1] : memref<32x32xi32>
      %12 = arith.subi %11, %0 : i32
      affine.store %12, %arg1[%10 + 1, %10 * 2 + 1] : memref<32x32xi32>
      %13 = arith.subi %arg9, %arg11 : i32
      %14 = affine.load %arg4[] : memref<i32>
      %15 = arith.addi %14, %arg12 : i32
      affine.store %15, %arg4[] : memref<i32>
      %16 = arith.addi %arg12, %arg11 : i32
      affine.yield %arg12, %16 : i32, i32
    }
    %7:2 = affine.for %arg10 = affine_map<(d0) -> ((d0 + 1) * 4294967297)>(%5) to affine_map<()[s0] -> (s0 * 4294967297)>()[%arg5] step 4294967297 iter_args(%arg11 = %6#0, %arg12 = %6#1) -> (i32, i32) {
      %10 = affine.apply affine_map<(d0) -> (d0 floordiv 4294967297)>(%arg10)
      %11 = arith.addi %arg11, %6#1 : i32
      %12 = arith.xori %arg11, %arg7 : i32
      %13 = affine.load %arg3[%10] : memref<32xi32>
      %14 = arith.muli %13, %12 : i32
      affine.store %14, %arg3[%10] : memref<32xi32>
      %15 = affine.load %arg2[%5] : memref<32xi32>
      %16 = arith.xori %15, %11 : i32
      affine.store %16, %arg2[%5] : memref<32xi32>
      %17 = arith.subi %arg11, %arg7 : i32
      %18 = arith.xori %arg12, %arg11 : i32
      affine.yield %17, %18 : i32, i32
    }
    %8 = affine.load %arg0[%5 * 2 + 1, %5] : memref<32x32xi32>
    %9:2 = affine.for %arg10 = -2 to 3 step 2 iter_args(%arg11 = %7#0, %arg12 = %6#1) -> (i32, i32) {
      affine.store %arg12, %arg3[%5] : memref<32xi32>
      %10 = affine.load %arg3[%5] : memref<32xi32>
      %11 = affine.for %arg13 = %arg6 to %arg5 step 3 iter_args(%arg14 = %arg11) -> (i32) {
        affine.store %10, %arg0[%arg10 + 2, %arg10 + %arg13 + 4] : memref<32x32xi32>
        affine.store %10, %arg0[%arg10 + 2, %arg10 + 2] : memref<32x32xi32>
        %14 = affine.load %arg0[0, %arg10 + 2] : memref<32x32xi32>
        %15 = arith.subi %14, %arg14 : i32
        affine.store %15, %arg0[0, %arg10 + 2] : memref<32x32xi32>
        %16 = arith.addi %arg14, %arg12 : i32
        affine.yield %16 : i32
      } {polyperfect.skip}
      affine.store %8, %arg3[%arg10 + 2] : memref<32xi32>
      %12 = arith.addi %arg11, %10 : i32
      %13 = arith.muli %arg12, %11 : i32
      affine.yield %12, %13 : i32, i32
    } {polyperfect.options = "distinct-args=false"}
    affine.yield %9#1 : i32
  }
  %3 = arith.subi %2, %arg7 : i32
  %4 = arith.subi %3, %0 : i32
  return %4 : i32
}
