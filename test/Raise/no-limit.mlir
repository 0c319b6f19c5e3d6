// A value near the limits of an index stands for "no limit". An affine.if subtracts what it
// compares, which would wrap, so these tests stay as they are.
// RUN: polyperfect-opt %s --affine-loop-perfection="loops=all strict" -o %t
// RUN: %same-result %s %t

func.func @open_window(%A: memref<16x16xi32>, %s: memref<16xi32>, %f: i1, %z: i32) {
  %inf = arith.constant 9223372036854775807 : index
  %ninf = arith.constant -9223372036854775808 : index
  %c3 = arith.constant 3 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %cm = arith.constant -3 : index
  %hi = arith.select %f, %inf, %c3 : index
  %lo = arith.select %f, %ninf, %c1 : index
  scf.for %i = %cm to %c5 step %c1 {
    %k = arith.addi %i, %c3 : index
    memref.store %z, %s[%k] : memref<16xi32>
    scf.for %j = %c0 to %c5 step %c1 {
      %a = arith.cmpi slt, %i, %hi : index
      %b = arith.cmpi sge, %j, %lo : index
      scf.if %a {
        memref.store %z, %A[%k, %j] : memref<16x16xi32>
      }
      scf.if %b {
        memref.store %z, %A[%j, %k] : memref<16x16xi32>
      }
    }
  }
  return
}

func.func @one_block(%A: memref<16x16xi32>, %s: memref<16xi32>, %n: index, %f: i1, %z: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %inf = arith.constant 9223372036854775807 : index
  %b = arith.select %f, %inf, %c3 : index
  scf.for %i = %c0 to %c9 step %b {
    memref.store %z, %s[%i] : memref<16xi32>
    %left = arith.subi %c9, %i : index
    %m = arith.minsi %left, %b : index
    scf.for %j = %c0 to %m step %c1 {
      memref.store %z, %A[%i, %j] : memref<16x16xi32>
    }
  }
  return
}
