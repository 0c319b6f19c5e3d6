// The attributes of HLS tools decide what is a level, and follow their loops.

// RUN: polyperfect-opt %s --affine-loop-perfection='siblings=concatenate strict' -o %t
// RUN: FileCheck %s --implicit-check-not=loop_name --implicit-check-not=pipeline_ii < %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection='siblings=distribute distinct-args' \
// RUN:   | FileCheck %s --check-prefix=PARTED
// RUN: polyperfect-opt %s --affine-loop-perfection='flatten strict' -o %t
// RUN: FileCheck %s --check-prefix=FLAT < %t
// RUN: %same-result %s %t
// RUN: sed 's/loop_name/hls.label/; s/pipeline_ii/hls.ii/; s/unroll =/hls.unroll =/' %s \
// RUN:   | polyperfect-opt --affine-loop-perfection='siblings=concatenate strict \
// RUN:       name-attribute=hls.label pipeline-attribute=hls.ii unroll-attribute=hls.unroll' \
// RUN:   | FileCheck %s --check-prefix=RENAMED

// All that a pipelined loop holds is one statement.
// CHECK-LABEL: @pipelined
// CHECK:      affine.for %{{.*}} = 0 to 4 {
// CHECK-NEXT:   affine.for %{{.*}} = 0 to 6 {
// CHECK:          affine.for %{{.*}} = 0 to 3 iter_args
// CHECK:          } {loop_name = "tap"}
// CHECK:        } {loop_name = "column", pipeline_ii = 1 : i32}
// CHECK-NEXT: } {loop_name = "row"}
// FLAT-LABEL: @pipelined
// FLAT:       affine.for %{{.*}} = 0 to 24
// FLAT:         } {loop_name = "tap"}
// FLAT:       } {loop_name = "row", pipeline_ii = 1 : i32, polyperfect.merged_names = ["column"]}
func.func @pipelined(%x: memref<4x8xi32>, %y: memref<4x7xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %y[%i, 6] : memref<4x7xi32>
    affine.for %j = 0 to 6 {
      %s = affine.for %k = 0 to 3 iter_args(%a = %v) -> i32 {
        %w = affine.load %x[%i, %j + %k] : memref<4x8xi32>
        %b = arith.addi %a, %w : i32
        affine.yield %b : i32
      } {loop_name = "tap"}
      affine.store %s, %y[%i, %j] : memref<4x7xi32>
    } {loop_name = "column", pipeline_ii = 1 : i32}
  } {loop_name = "row"}
  return
}

// CHECK-LABEL: @unrolled
// CHECK:      affine.for %{{.*}} = 0 to 4 {
// CHECK-NEXT:   affine.for %{{.*}} = 2 to 8 {
// CHECK-NEXT:     affine.if
// CHECK-NEXT:       affine.for %{{.*}} = 0 to 2 {
// CHECK:            } {unroll = 0 : i32}
// RENAMED-LABEL: @unrolled
// RENAMED:      affine.if
// RENAMED-NEXT:   affine.for %{{.*}} = 0 to 2 {
func.func @unrolled(%x: memref<4x8xi32>, %v: i32, %w: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 2 {
      affine.store %v, %x[%i, %j] : memref<4x8xi32>
    } {unroll = 0 : i32}
    affine.for %j = 2 to 8 {
      affine.store %w, %x[%i, %j] : memref<4x8xi32>
    }
  }
  return
}

// Merged loops keep all their names, and the longer interval.
// CHECK-LABEL: @siblings
// CHECK:        } {loop_name = "inner", pipeline_ii = 2 : i32, polyperfect.merged_names = ["drain"]}
// CHECK-NEXT:   } {loop_name = "outer"}
// CHECK-NEXT: } {loop_name = "tile"}
// PARTED-LABEL: @siblings
// PARTED:         } {loop_name = "inner", pipeline_ii = 1 : i32}
// PARTED-NEXT:  } {loop_name = "outer"}
// PARTED-NEXT: } {loop_name = "tile"}
// PARTED:       } {loop_name = "drain", pipeline_ii = 2 : i32}
// PARTED-NEXT: }{{$}}
// FLAT-LABEL: @siblings
// FLAT:       } {loop_name = "tile", pipeline_ii = 2 : i32, polyperfect.merged_names = ["outer", "inner", "drain"]}
// RENAMED-LABEL: @siblings
// RENAMED:    } {hls.ii = 2 : i32, hls.label = "inner"
func.func @siblings(%x: memref<3x4x5xi32>, %y: memref<3x6xi32>, %v: i32) {
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to 5 {
        affine.store %v, %x[%t, %i, %j] : memref<3x4x5xi32>
      } {loop_name = "inner", pipeline_ii = 1 : i32}
    } {loop_name = "outer"}
    affine.for %d = 0 to 6 {
      affine.store %v, %y[%t, %d] : memref<3x6xi32>
    } {loop_name = "drain", pipeline_ii = 2 : i32}
  } {loop_name = "tile"}
  return
}
