// RUN: polyperfect-opt %s --allow-unregistered-dialect --affine-loop-perfection=strict --verify-diagnostics | FileCheck %s
// RUN: polyperfect-opt %s --allow-unregistered-dialect --affine-loop-perfection=flatten | FileCheck %s --check-prefix=FLAT

// RUN: polyperfect-opt %s --allow-unregistered-dialect --affine-loop-perfection=report=%t.json -o /dev/null
// RUN: FileCheck %s --check-prefix=COST < %t.json
// Eight rows of eight trips, with four bodies each.
// COST: "unrolled"
// COST: "trips": 64

// The loop in the pipelined one is a statement, and merged loops keep the longer II.
// CHECK-LABEL: @pipelines
// CHECK-COUNT-3: affine.for
// CHECK:           } {loop_directive = #hls.loop<pipeline = true, target_ii = 3
// CHECK-NEXT:    } {loop_directive = #hls.ld<pipeline=false, targetII=1, dataflow=false, flatten=true>}
// CHECK-NEXT:    return
// FLAT-LABEL: @pipelines
// FLAT:         {loop_directive = #hls.loop<pipeline = true, target_ii = 3
// FLAT-NEXT:    return
func.func @pipelines(%A: memref<8x8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %v, %A[%j, %i] : memref<8x8xi32>
    } {loop_directive = #hls.ld<pipeline=true, targetII=1, dataflow=false, flatten=false>}
    affine.for %j = 0 to 8 {
      %w = affine.load %A[%i, 7 - %j] : memref<8x8xi32>
      affine.for %k = 0 to 2 {
        affine.store %w, %A[%k, %j] : memref<8x8xi32>
      }
    } {loop_directive = #hls.loop<pipeline = true, target_ii = 3, dataflow = false, flatten = false>}
  } {loop_directive = #hls.ld<pipeline=false, targetII=1, dataflow=false, flatten=true>}
  return
}

// CHECK-LABEL: @tasks
// CHECK-COUNT-3: affine.for
// CHECK-NOT:     affine.if
func.func @tasks(%x: memref<8xi32>, %v: i32) {
  affine.for %t = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %v, %x[%j] : memref<8xi32>
    }
    affine.for %j = 0 to 8 {
      affine.store %v, %x[7 - %j] : memref<8xi32>
    }
  } {loop_directive = #hls.ld<pipeline=false, targetII=1, dataflow=true, flatten=false>}
  return
}

// Only the second inner loop is unrolled in full.
// CHECK-LABEL: @unrolled
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 32
// CHECK:             affine.if
// CHECK:             affine.for %{{.*}} = 0 to 4
// CHECK:             } {unroll = 4 : i32}
// CHECK:           } {unroll = 4 : ui32}
func.func @unrolled(%x: memref<32xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %x[%i] : memref<32xi32>
    affine.for %j = 0 to 32 {
      affine.store %v, %x[%j] : memref<32xi32>
      affine.for %k = 0 to 4 {
        affine.store %v, %x[%k] : memref<32xi32>
      } {unroll = 4 : i32}
    } {unroll = 4 : ui32}
  }
  return
}
