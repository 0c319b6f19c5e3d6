// REQUIRES: mlir-22
// RUN: %same-result %s %s --c

func.func @digits(%x: index, %n: index) -> (index, index, index, index) {
  %size = affine.max affine_map<()[n] -> (n, 1)>()[%n]
  %signed = affine.apply affine_map<()[x] -> (x * 11 - 20)>()[%x]
  %d:3 = affine.delinearize_index %signed into (%size, 3) : index, index, index
  %back = affine.linearize_index [%d#2, %d#0, %d#1] by (3, 5, %size) : index
  return %d#0, %d#1, %d#2, %back : index, index, index, index
}

// The loop counts past the greatest signed number.
func.func @unsigned_loops(%n: i8, %m: i64) -> (i8, i64) {
  %one = arith.constant 1 : i8
  %from = arith.constant 120 : i8
  %a = scf.for unsigned %i = %from to %n step %one iter_args(%sum = %one) -> i8 : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  %two = arith.constant 2 : i64
  %start = arith.constant 0x7FFFFFFFFFFFFFFC : i64
  %end = arith.addi %start, %m : i64
  %b = scf.for unsigned %i = %start to %end step %two iter_args(%last = %two) -> i64 : i64 {
    scf.yield %i : i64
  }
  return %a, %b : i8, i64
}

// The products overflow, and their difference does not.
func.func @far_from_zero(%x: memref<16xf32>, %v: f32, %far: i1) {
  %high = arith.constant 0x7FFFFFFFFFFFFF00 : index
  %low = arith.constant 0 : index
  %start = arith.select %far, %high, %low : index
  affine.for %i = %start to affine_map<()[s] -> (s + 4)>()[%start] {
    affine.store %v, %x[%i * 2 - symbol(%start) * 2] : memref<16xf32>
  }
  return
}

func.func @bits(%x: f32, %n: i32) -> (i32, f32, i32, i1, i32) {
  %nan = arith.constant 0x7FC00001 : f32
  %three = arith.constant -3 : i32
  %bits = arith.bitcast %nan : f32 to i32
  %power = math.fpowi %x, %n : f32, i32
  %sum, %carry = arith.addui_extended %n, %three : i32, i1
  %whole = arith.fptosi %power : f32 to i32
  return %bits, %power, %sum, %carry, %whole : i32, f32, i32, i1, i32
}
