// RUN: polyperfect-translate --mlir-to-hls %s 2> %t.warnings | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARN --implicit-check-not=warning: < %t.warnings
// RUN: %same-result %s %s --c

// CHECK: static float total = 0;
memref.global "private" @total : memref<f32> = dense<0.0>
// CHECK: static int steps[2][2] = {{[{][{]}}1, -2},
memref.global "private" @steps : memref<2x2xi32> = dense<[[1, -2], [3, 4]]>
func.func private @observe(memref<4xf32>, i8) -> (f32, i16)

// CHECK-LABEL: void first_size_unread(double A[][8], double v)
func.func @first_size_unread(%A: memref<?x8xf64>, %v: f64) {
  affine.store %v, %A[0, 3] : memref<?x8xf64>
  return
}

// CHECK-LABEL: static float last(float x[], int64_t x_size0)
func.func private @last(%x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %v = affine.load %x[symbol(%n) - 1] : memref<?xf32>
  return %v : f32
}

// CHECK-LABEL: float callee_reads_the_size(float x[], int64_t x_size0)
func.func @callee_reads_the_size(%x: memref<?xf32>) -> f32 {
  %v = call @last(%x) : (memref<?xf32>) -> f32
  return %v : f32
}

// CHECK-LABEL: void inner_sizes(float *A, int64_t A_size0, int64_t A_size1, float *x, int64_t x_offset, int64_t x_stride0)
// CHECK: A[i * A_size1 + 2] = x[x_offset + i * x_stride0];
func.func @inner_sizes(%A: memref<?x?xf32>, %x: memref<4xf32, strided<[?], offset: ?>>) {
  affine.for %i = 0 to 4 {
    %v = affine.load %x[%i] : memref<4xf32, strided<[?], offset: ?>>
    affine.store %v, %A[%i, 2] : memref<?x?xf32>
  }
  return
}

// CHECK-LABEL: void views(
// CHECK: float padded[6][8];
// CHECK: padded[i + 1][2 * j] = A[j][i];
// CHECK: y[4 * i + j] = ((float *)padded)[
// CHECK-NOT: free
func.func @views(%A: memref<4x4xf32>, %y: memref<16xf32>) {
  %padded = memref.alloc() : memref<6x8xf32>
  %part = memref.subview %padded[1, 0] [4, 4] [1, 2] : memref<6x8xf32> to memref<4x4xf32, strided<[8, 2], offset: 8>>
  %turned = memref.transpose %A (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32, strided<[1, 4]>>
  memref.copy %turned, %part : memref<4x4xf32, strided<[1, 4]>> to memref<4x4xf32, strided<[8, 2], offset: 8>>
  %flat = memref.collapse_shape %padded [[0, 1]] : memref<6x8xf32> into memref<48xf32>
  %square = memref.expand_shape %y [[0, 1]] output_shape [4, 4] : memref<16xf32> into memref<4x4xf32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %v = affine.load %flat[%i * 8 + %j * 2 + 8] : memref<48xf32>
      affine.store %v, %square[%i, %j] : memref<4x4xf32>
    }
  }
  memref.dealloc %padded : memref<6x8xf32>
  return
}

// CHECK-LABEL: float row_to_callee(
func.func @row_to_callee(%A: memref<8x8xf32>, %i: index, %n: index) -> f32 {
  %row = memref.subview %A[%i, 1] [1, %n] [1, 1] : memref<8x8xf32> to memref<?xf32, strided<[1], offset: ?>>
  %any = memref.cast %row : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[?], offset: ?>>
  %v = call @first(%any) : (memref<?xf32, strided<[?], offset: ?>>) -> f32
  return %v : f32
}

func.func private @first(%x: memref<?xf32, strided<[?], offset: ?>>) -> f32 {
  %v = affine.load %x[0] : memref<?xf32, strided<[?], offset: ?>>
  return %v : f32
}

// CHECK-LABEL: float scratch(
// CHECK: float bounded[16];
// CHECK: float *unbounded = (float *)malloc(sizeof(float) * n);
// CHECK: float *large = (float *)malloc(
// CHECK: free(unbounded);
// CHECK: free(large);
func.func @scratch(%n: index, %v: f32) -> f32 {
  %size = affine.min affine_map<()[n] -> (n, 16)>()[%n]
  %bounded = memref.alloc(%size) : memref<?xf32>
  // WARN: memory.mlir:[[#@LINE + 1]]:{{.*}} warning: this buffer comes from malloc, which HLS tools refuse: its size has no known bound
  %unbounded = memref.alloc(%n) : memref<?xf32>
  // WARN: memory.mlir:[[#@LINE + 1]]:{{.*}} warning: {{.*}} more than 1 MiB
  %large = memref.alloca() : memref<262145xf32>
  affine.store %v, %bounded[0] : memref<?xf32>
  %a = affine.load %bounded[0] : memref<?xf32>
  affine.store %a, %unbounded[0] : memref<?xf32>
  %b = affine.load %unbounded[0] : memref<?xf32>
  memref.dealloc %unbounded : memref<?xf32>
  affine.store %b, %large[262144] : memref<262145xf32>
  %c = affine.load %large[262144] : memref<262145xf32>
  memref.dealloc %bounded : memref<?xf32>
  return %c : f32
}

// Two buffers change places in each iteration.
// CHECK-LABEL: float double_buffering(
// CHECK: float a[4];
func.func @double_buffering(%x: memref<4xf32>, %n: index) -> f32 {
  %a = memref.alloc() : memref<4xf32>
  memref.copy %x, %a : memref<4xf32> to memref<4xf32>
  %r:2 = affine.for %t = 0 to %n iter_args(%from = %a, %to = %x) -> (memref<4xf32>, memref<4xf32>) {
    %v = affine.load %from[%t mod 4] : memref<4xf32>
    %w = arith.addf %v, %v : f32
    affine.store %w, %to[(%t + 1) mod 4] : memref<4xf32>
    affine.yield %to, %from : memref<4xf32>, memref<4xf32>
  }
  %v = affine.load %r#0[1] : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return %v : f32
}

// A load stays ahead of the store, the loop and the call that follow it.
// CHECK-LABEL: void order_of_loads(
func.func @order_of_loads(%x: memref<4xf32>, %y: memref<4xf32>, %k: i8) -> (f32, i32) {
  %a = affine.load %x[0] : memref<4xf32>
  %b = affine.load %x[1] : memref<4xf32>
  affine.store %b, %y[0] : memref<4xf32>
  %c = affine.load %y[2] : memref<4xf32>
  %d, %e = call @observe(%y, %k) : (memref<4xf32>, i8) -> (f32, i16)
  %cell = memref.get_global @total : memref<f32>
  %old = memref.atomic_rmw addf %c, %cell[] : (f32, memref<f32>) -> f32
  %sum = arith.addf %a, %d : f32
  %all = arith.addf %sum, %old : f32
  %table = memref.get_global @steps : memref<2x2xi32>
  %step = affine.load %table[1, 0] : memref<2x2xi32>
  return %all, %step : f32, i32
}
