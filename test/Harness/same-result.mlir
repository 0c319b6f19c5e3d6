// Each line that starts with "// WRONG " replaces the next one in the faulty copy.
// RUN: sed -e '/^ *\/\/ WRONG /{s|// WRONG ||;n;d}' %s > %t.wrong.mlir
// RUN: not %same-result %s %t.wrong.mlir | FileCheck %s --check-prefixes=CHECK,ALIAS --implicit-check-not=@
// RUN: not %same-result %s %t.wrong.mlir --distinct-args | FileCheck %s --implicit-check-not=@
// RUN: mlir-opt %s --canonicalize --affine-loop-normalize -o %t.right.mlir
// RUN: %same-result %s %t.right.mlir

memref.global "private" @total : memref<2xi64> = dense<0>
func.func private @tick(index) -> i32
func.func private @scramble(memref<4xf32>)

// CHECK: @empty_loop: different results (run 0: arg0=-1)
func.func @empty_loop(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  // WRONG %r = affine.for %i = 0 to affine_map<()[n] -> (n * n)>()[%n] iter_args(%x = %zero) -> i32 {
  %r = affine.for %i = 0 to %n iter_args(%x = %zero) -> i32 {
    affine.yield %one : i32
  }
  return %r : i32
}

// CHECK: @uneven_step: different memory
func.func @uneven_step(%a: memref<?x?xf64>, %n: index, %x: f64) {
  affine.for %i = 0 to %n step 3 {
    // WRONG affine.if affine_set<(i)[n] : (i + 3 - n == 0)>(%i)[%n] {
    affine.if affine_set<(i)[n] : (i + 3 - n >= 0)>(%i)[%n] {
      affine.store %x, %a[%i, 1] : memref<?x?xf64>
    }
  }
  return
}

// ALIAS: @reload: different results ({{.*}} overlapping)
func.func @reload(%a: memref<4xf32>, %b: memref<4xf32>, %x: f32) -> f32 {
  %old = affine.load %a[0] : memref<4xf32>
  affine.store %x, %b[0] : memref<4xf32>
  %new = affine.load %a[0] : memref<4xf32>
  // WRONG return %new : f32
  return %old : f32
}

func.func @reload_noalias(%a: memref<f32> {llvm.noalias}, %b: memref<f32>, %x: f32) -> f32 {
  %old = affine.load %a[] : memref<f32>
  affine.store %x, %b[] : memref<f32>
  %new = affine.load %a[] : memref<f32>
  // WRONG return %new : f32
  return %old : f32
}

// CHECK: @call_order: different calls
func.func @call_order() {
  affine.for %i = 0 to 2 {
    // WRONG %j = affine.apply affine_map<(i) -> (1 - i)>(%i)
    %j = affine.apply affine_map<(i) -> (i)>(%i)
    %t = func.call @tick(%j) : (index) -> i32
  }
  return
}

// CHECK: @call_writes: different results
func.func @call_writes(%a: memref<4xf32>) -> f32 {
  %old = affine.load %a[3] : memref<4xf32>
  call @scramble(%a) : (memref<4xf32>) -> ()
  %new = affine.load %a[3] : memref<4xf32>
  // WRONG return %new : f32
  return %old : f32
}

// CHECK: @call_writes_anywhere: different results
func.func @call_writes_anywhere(%a: memref<4xf32>, %n: index) -> f32 {
  %old = affine.load %a[3] : memref<4xf32>
  %t = call @tick(%n) : (index) -> i32
  %new = affine.load %a[3] : memref<4xf32>
  // WRONG return %new : f32
  return %old : f32
}

// CHECK: @global: different memory
func.func @global(%x: i64) {
  %g = memref.get_global @total : memref<2xi64>
  // WRONG affine.store %x, %g[0] : memref<2xi64>
  affine.store %x, %g[1] : memref<2xi64>
  return
}

// CHECK: @unused_load: trap: access out of bounds (run 0: arg1=-1)
func.func @unused_load(%a: memref<8xi8, strided<[2], offset: ?>>, %n: index) {
  // WRONG %x = memref.load %a[%n] : memref<8xi8, strided<[2], offset: ?>>
  %x = arith.constant 0 : i8
  return
}

// CHECK: @unused_division: trap: division by zero (run 1: arg0=0)
func.func @unused_division(%n: i32) {
  // WRONG %x = arith.remsi %n, %n : i32
  %x = arith.constant 0 : i32
  return
}

// The input divides by zero on some runs, and there anything goes.
func.func @undefined_input(%n: i32) -> i32 {
  // WRONG %x = arith.constant 1 : i32
  %x = arith.divsi %n, %n : i32
  return %x : i32
}

// CHECK: @leak: different leaks
func.func @leak() {
  %a = memref.alloc() : memref<4xf32>
  call @scramble(%a) : (memref<4xf32>) -> ()
  // WRONG %nothing = arith.constant 0 : i32
  memref.dealloc %a : memref<4xf32>
  return
}

// CHECK: @reassociation: different results
func.func @reassociation(%a: f32, %b: f32, %c: f32) -> f32 {
  // WRONG %s = arith.addf %b, %c : f32
  %s = arith.addf %a, %b : f32
  // WRONG %t = arith.addf %a, %s : f32
  %t = arith.addf %s, %c : f32
  return %t : f32
}

// CHECK: @use_after_free: trap: access to freed memory
func.func @use_after_free(%x: f32) {
  %a = memref.alloc() : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  // WRONG %unused = affine.load %a[1] : memref<4xf32>
  %unused = arith.constant 0.0 : f32
  return
}

// CHECK: @view_past_the_end: trap: access out of bounds
func.func @view_past_the_end(%a: memref<?xf32>) {
  // WRONG %view = memref.subview %a[15] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1], offset: 15>>
  %view = memref.subview %a[14] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1], offset: 14>>
  return
}

func.func private @exit(i32)

// The program ends before it divides by zero, which is defined.
// CHECK: @exit_first: trap: division by zero (run 1: arg0=0)
func.func @exit_first(%n: i32) {
  // WRONG %early = arith.divui %n, %n : i32
  %early = arith.constant 0 : i32
  call @exit(%n) : (i32) -> ()
  %late = arith.divui %n, %n : i32
  return
}
