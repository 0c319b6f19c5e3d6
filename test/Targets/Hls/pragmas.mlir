// RUN: polyperfect-opt %s --perfect-for-hls="distinct-args schedule=original validate" -o %t.mlir 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not="not proved"
// RUN: polyperfect-translate --mlir-to-hls %t.mlir | FileCheck %s --implicit-check-not="#pragma HLS"
// RUN: %same-result %s %t.mlir --c --distinct-args

// A second run records the same.
// RUN: polyperfect-opt %t.mlir --perfect-for-hls="distinct-args schedule=original" | diff - %t.mlir

// Without the promise, no array that another may overlap gets a claim.
// RUN: polyperfect-opt %s --perfect-for-hls=schedule=original -o %t.unpromised
// RUN: polyperfect-translate --mlir-to-hls %t.unpromised | FileCheck %s --check-prefix=UNPROMISED
// RUN: %same-result %s %t.unpromised --c

// The run sees a distance that is one too long, and a promise that is broken.
// RUN: sed 's/RAW = 12/RAW = 13/; s/RAW = 3/RAW = 4/' %t.mlir > %t.false
// RUN: not %same-result %s %t.false --c --distinct-args | FileCheck %s --check-prefix=FALSE
// RUN: not %same-result %s %t.mlir --c | FileCheck %s --check-prefix=BROKEN
// FALSE: @column_sums: trap: Floating point exception
// FALSE: @shift: trap: Floating point exception
// BROKEN: @copy: trap: Floating point exception

// A pass that changes the loops drops the records.
// RUN: polyperfect-opt %t.mlir --affine-loop-perfection="distinct-args tile-sizes=2" \
// RUN:   | FileCheck %s --check-prefix=TILED

// CHECK-LABEL: void copy(
// CHECK:      for (int j = 0; j < 8; j++) {
// CHECK-NEXT:   #pragma HLS pipeline II=1
// CHECK-NEXT:   #pragma HLS loop_flatten{{$}}
// CHECK-NEXT:   #pragma HLS dependence variable=arg1 type=inter false
// UNPROMISED-LABEL: void copy(
// UNPROMISED-NOT: dependence
// UNPROMISED-LABEL: void shift(
// UNPROMISED: direction=RAW distance=3 true
// TILED-LABEL: @copy
// TILED-NOT: hls.distances
// TILED-LABEL: @column_sums
func.func @copy(%A: memref<8x8xf32>, %B: memref<8x8xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%j, %i] : memref<8x8xf32>
      affine.store %a, %B[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

// CHECK-LABEL: void column_sums(
// CHECK:      #pragma HLS pipeline II=1
// CHECK-NEXT: #pragma HLS loop_flatten{{$}}
// CHECK-NEXT: #pragma HLS dependence variable=arg1 type=inter direction=RAW distance=12 true
// CHECK-NEXT: #pragma HLS dependence variable=arg1 type=inter direction=WAR distance=12 true
// CHECK-NEXT: #pragma HLS dependence variable=arg1 type=inter direction=WAW distance=12 true
func.func @column_sums(%A: memref<8x12xf32>, %y: memref<12xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 12 {
      %a = affine.load %A[%i, %j] : memref<8x12xf32>
      %old = affine.load %y[%j] : memref<12xf32>
      %new = arith.addf %old, %a : f32
      affine.store %new, %y[%j] : memref<12xf32>
    }
  }
  return
}

// A row may have one iteration, so only an inner loop of its own has II 1.
// CHECK-LABEL: void short_rows(
// CHECK:      #pragma HLS pipeline II=1
// CHECK-NEXT: #pragma HLS loop_flatten off
// CHECK-NEXT: #pragma HLS loop_tripcount min=0 max=12
// CHECK-NEXT: #pragma HLS dependence variable=arg1 type=inter false
func.func @short_rows(%A: memref<8x12xf32>, %y: memref<12xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    // REMARK: pragmas.mlir:[[#@LINE + 1]]:5: remark: this loop is not flattened {{.*}} assume=
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i, %j] : memref<8x12xf32>
      %old = affine.load %y[%j] : memref<12xf32>
      %new = arith.addf %old, %a : f32
      affine.store %new, %y[%j] : memref<12xf32>
    }
  }
  return
}

// CHECK-LABEL: void shift(
// CHECK:      #pragma HLS pipeline II={{[2-9]}}
// CHECK-NEXT: #pragma HLS dependence variable=arg0 type=inter direction=RAW distance=3 true
// CHECK-NEXT: #pragma HLS dependence variable=arg0 type=inter direction=WAR false
// CHECK-NEXT: #pragma HLS dependence variable=arg0 type=inter direction=WAW false
func.func @shift(%x: memref<40xf32>) {
  affine.for %i = 6 to 40 step 2 {
    %a = affine.load %x[%i - 6] : memref<40xf32>
    %b = arith.mulf %a, %a : f32
    affine.store %b, %x[%i] : memref<40xf32>
  }
  return
}

// Nothing is known of subscripts that are loaded.
// CHECK-LABEL: void histogram(
// CHECK: #pragma HLS pipeline II=
func.func @histogram(%keys: memref<16xindex>, %bins: memref<16xf32>, %v: f32) {
  affine.for %i = 0 to 16 {
    %key = affine.load %keys[%i] : memref<16xindex>
    %old = memref.load %bins[%key] : memref<16xf32>
    %new = arith.addf %old, %v : f32
    memref.store %new, %bins[%key] : memref<16xf32>
  }
  return
}

// CHECK-LABEL: void triangle(
// CHECK:      rows: for
// CHECK-NEXT:   entries: for
// CHECK-NEXT:     #pragma HLS pipeline II=2
// CHECK-NEXT:     #pragma HLS loop_flatten off
// CHECK-NEXT:     #pragma HLS loop_tripcount min=1 max=8
// CHECK-NEXT:     #pragma HLS dependence variable=arg0 type=inter false
// CHECK-NEXT:     lanes: for
// CHECK-NEXT:       #pragma HLS unroll{{$}}
func.func @triangle(%A: memref<8x2xf32>, %v: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      affine.for %k = 0 to 2 {
        affine.store %v, %A[%j, %k] : memref<8x2xf32>
      } {loop_name = "lanes", unroll}
    } {loop_name = "entries", pipeline_ii = 2 : i32}
  } {loop_name = "rows"}
  return
}

// A distance would count other iterations once the loop is unrolled.
// CHECK-LABEL: void partly_unrolled(
// CHECK:      #pragma HLS pipeline{{$}}
// CHECK-NEXT: #pragma HLS unroll factor=4
// CHECK-NEXT: #pragma HLS dependence variable=arg0 type=inter direction=WAR false
// CHECK-NEXT: #pragma HLS dependence variable=arg0 type=inter direction=WAW false
func.func @partly_unrolled(%x: memref<40xf32>) {
  affine.for %i = 8 to 40 {
    %a = affine.load %x[%i - 8] : memref<40xf32>
    affine.store %a, %x[%i] : memref<40xf32>
  } {unroll = 4 : i32}
  return
}
