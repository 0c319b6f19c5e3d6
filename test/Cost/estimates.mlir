// REQUIRES: mlir-22

// DEFINE: %{options} =
// DEFINE: %{remarks} = polyperfect-opt %s -o /dev/null --remarks-filter=polyperfect \
// DEFINE:   --affine-loop-perfection="distinct-args %{options}" 2>&1 | grep Cycles

// RUN: %{remarks} | FileCheck %s
// REDEFINE: %{options} = launch-cycles=100 operations-per-cycle=1
// RUN: %{remarks} | FileCheck %s --check-prefix=NARROW

// Three operations take round(1 + 3 / 5) cycles. A symbol counts as 32.
// CHECK: Function=room {{.*}}before: 80 cycles (32 trips, interval 2, 1 launch){{.*}}; after: 80 cycles
// NARROW: Function=room {{.*}}before: 228 cycles (32 trips, interval 4, 1 launch)
func.func @room(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %b = arith.mulf %a, %a : f32
    affine.store %b, %A[%i] : memref<?xf32>
  }
  return
}

// Two operations and the register are on the cycle; the load is not.
// CHECK: Function=register {{.*}}before: 56 cycles (10 trips, interval 4, 1 launch)
func.func @register(%A: memref<10xf32>, %k: f32) -> f32 {
  %r = affine.for %i = 0 to 10 iter_args(%s = %k) -> f32 {
    %a = affine.load %A[%i] : memref<10xf32>
    %m = arith.mulf %s, %k : f32
    %t = arith.addf %m, %a : f32
    affine.yield %t : f32
  }
  return %r : f32
}

// A path of four operations takes five cycles, which is one iteration here
// and two in the next function.
// CHECK: Function=distance_one {{.*}}before: {{.*}}interval 5,
func.func @distance_one(%A: memref<12xf32>, %k: f32) {
  affine.for %i = 0 to 10 {
    %a = affine.load %A[%i] : memref<12xf32>
    %m = arith.mulf %a, %k : f32
    %t = arith.addf %m, %k : f32
    affine.store %t, %A[%i + 1] : memref<12xf32>
  }
  return
}

// CHECK: Function=distance_two {{.*}}before: {{.*}}interval 3,
func.func @distance_two(%A: memref<12xf32>, %k: f32) {
  affine.for %i = 0 to 10 {
    %a = affine.load %A[%i] : memref<12xf32>
    %m = arith.mulf %a, %k : f32
    %t = arith.addf %m, %k : f32
    affine.store %t, %A[%i + 2] : memref<12xf32>
  }
  return
}

// Perfection saves launches, and adds the prologue and its guard to the body.
// CHECK: Function=launches {{.*}}before: 160 cycles (32 trips, interval 1, 8 launches){{.*}}; after: 80 cycles (32 trips, interval 2, 1 launch)
func.func @launches(%A: memref<8x4xf32>, %y: memref<8xf32>, %v: f32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %y[%i] : memref<8xf32>
    affine.for %j = 0 to 4 {
      affine.store %v, %A[%i, %j] : memref<8x4xf32>
    }
  }
  return
}
