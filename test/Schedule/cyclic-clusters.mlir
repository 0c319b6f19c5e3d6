// With equal validity and proximity constraints, isl's scheduler overflows the
// stack on this nest.

// RUN: polyperfect-opt %s --perfect-for-cgra=schedule=isl -o %t
// RUN: %same-result %s %t --distinct-args

func.func @many_components(%arg0: memref<32x32xf32>, %arg1: memref<32x32xf32>, %arg2: memref<32xf32>, %arg3: memref<32xf32>, %arg4: memref<f32>, %arg5: index, %arg6: index, %arg7: f32) -> f32 {
  %c1_i32 = arith.constant 1 : i32
  %c31_i32 = arith.constant 31 : i32
  %0 = affine.min affine_map<()[s0, s1] -> (s0, s1, 6)>()[%arg5, %arg6]
  %1 = affine.load %arg3[1] : memref<32xf32>
  affine.for %arg8 = max affine_map<()[s0] -> (0, s0)>()[%0] to %arg5 {
    affine.for %arg9 = 0 to 2 {
      %3 = arith.subf %1, %1 : f32
      %4 = affine.load %arg0[-%arg9 + 1, %arg9 + 1] : memref<32x32xf32>
      %5 = arith.addf %4, %arg7 : f32
      affine.store %5, %arg0[-%arg9 + 1, %arg9 + 1] : memref<32x32xf32>
    } {loop_name = "loop4", unroll = 0 : i32}
    affine.store %arg7, %arg4[] : memref<f32>
    affine.if affine_set<(d0)[s0, s1] : (d0 - s0 - 2 >= 0, s1 - 2 >= 0)>(%arg8)[%arg6, %arg5] {
      %3 = arith.subf %1, %arg7 : f32
      %4 = affine.load %arg0[%arg5 - %arg8 - 1, %arg8 * 2 + 1] : memref<32x32xf32>
      affine.for %arg9 = 0 to 3 {
        %8 = affine.load %arg1[%arg8 + 1, -%arg9 + 2] : memref<32x32xf32>
        %9 = arith.addf %8, %1 : f32
        affine.store %9, %arg1[%arg8 + 1, -%arg9 + 2] : memref<32x32xf32>
      } {loop_name = "loop11", unroll = 0 : i32}
      %5 = affine.load %arg3[%arg8] : memref<32xf32>
      affine.if affine_set<()[s0] : (s0 - 2 >= 0)>()[%0] {
        affine.for %arg9 = 0 to affine_map<(d0) -> (d0 floordiv 2)>(%arg8) {
          %8 = affine.load %arg0[%arg8 + %arg5 + 2, %arg9] : memref<32x32xf32>
          %9 = arith.subf %8, %3 : f32
          affine.store %9, %arg0[%arg8 + %arg5 + 2, %arg9] : memref<32x32xf32>
        } {loop_name = "loop16"}
        affine.store %3, %arg2[%arg8 + 1] : memref<32xf32>
        %c0_i32 = arith.constant 0 : i32
        %c3_i32 = arith.constant 3 : i32
        %c1_i32_0 = arith.constant 1 : i32
        scf.for %arg9 = %c0_i32 to %c3_i32 step %c1_i32_0  : i32 {
          %8 = arith.index_cast %arg9 : i32 to index
          %9 = affine.apply affine_map<()[s0] -> (s0 - 2)>()[%arg5]
          affine.store %5, %arg0[%arg8, %arg8] : memref<32x32xf32>
          %10 = affine.load %arg4[] : memref<f32>
          %11 = arith.addf %10, %4 : f32
          affine.store %11, %arg4[] : memref<f32>
          %12 = memref.load %arg0[%8, %arg8] : memref<32x32xf32>
          %13 = arith.subf %12, %3 : f32
          memref.store %13, %arg0[%8, %arg8] : memref<32x32xf32>
        } {loop_name = "loop20", unroll = 0 : i32}
      }
      %6 = affine.load %arg3[%arg8] : memref<32xf32>
      %7 = arith.subf %6, %5 : f32
      affine.store %7, %arg3[%arg8] : memref<32xf32>
      affine.store %4, %arg2[%arg8] : memref<32xf32>
    } else {
      %3 = arith.addf %arg7, %1 : f32
      %4 = affine.load %arg4[] : memref<f32>
      %5 = affine.load %arg4[] : memref<f32>
      %6 = arith.addf %5, %4 : f32
      affine.store %6, %arg4[] : memref<f32>
    }
    affine.for %arg9 = affine_map<()[s0] -> (s0 - 1)>()[%arg5] to affine_map<(d0) -> (d0)>(%arg8) step 3 {
      %3 = affine.load %arg1[%arg9 + 2, %arg8] : memref<32x32xf32>
      %4 = arith.subf %3, %1 : f32
      affine.store %4, %arg1[%arg9 + 2, %arg8] : memref<32x32xf32>
    } {loop_name = "loop37", pipeline_ii = 1 : i32}
  } {loop_name = "loop2"}
  %2 = arith.subf %1, %arg7 : f32
  return %2 : f32
}
