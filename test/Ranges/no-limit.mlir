// INT64_MAX stands for "no limit" here. A bound that adds 1 to it would wrap.
// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection="guards=minimal strict" -o %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection="schedule=isl tile-sizes=3 distinct-args" -o %t
// RUN: %same-result %s %t --distinct-args
// RUN: polyperfect-opt %s --perfect-for-cgra -o %t
// RUN: %same-result %s %t

func.func @capped_rows(%A: memref<16x16xi32>, %s: memref<16xi32>, %n: index, %is_free: i1, %v: i32) {
  %none = arith.constant 9223372036854775807 : index
  %c3 = arith.constant 3 : index
  %cap = arith.select %is_free, %none, %c3 : index
  affine.for %i = 0 to %n {
    affine.store %v, %s[%i] : memref<16xi32>
    affine.for %j = 0 to min affine_map<(i)[n, cap] -> (i, n, cap)>(%i)[%n, %cap] {
      %a = affine.load %s[%i] : memref<16xi32>
      affine.store %a, %A[%i, %j] : memref<16x16xi32>
    }
    %first = affine.load %A[%i, 0] : memref<16x16xi32>
    affine.store %first, %s[%i] : memref<16xi32>
  }
  return
}

// The least of no values is INT64_MAX.
func.func @running_min(%A: memref<16x16xi32>, %s: memref<16xi32>, %n: index, %z: i32) {
  %inf = arith.constant 9223372036854775807 : index
  %lim = affine.for %k = 0 to %n iter_args(%m = %inf) -> index {
    %c7 = arith.constant 7 : index
    %d = arith.subi %c7, %k : index
    %x = arith.minsi %m, %d : index
    affine.yield %x : index
  }
  affine.for %i = 0 to 9 {
    affine.store %z, %s[%i] : memref<16xi32>
    affine.for %j = 0 to min affine_map<(i)[l] -> (i, l)>(%i)[%lim] {
      %a = affine.load %s[%i] : memref<16xi32>
      affine.store %a, %A[%i, %j] : memref<16x16xi32>
    }
    %e = affine.load %A[%i, 0] : memref<16x16xi32>
    affine.store %e, %s[%i] : memref<16xi32>
  }
  return
}

// Nothing limits an extent or an unsigned quotient either, but they are ordinary sizes.
func.func @extents(%A: memref<?x?xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %A, %c0 : memref<?x?xi32>
  %columns = memref.dim %A, %c1 : memref<?x?xi32>
  %half = arith.shrui %columns, %c1 : index
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      affine.store %v, %A[%i, %j] : memref<?x?xi32>
    }
    affine.for %j = 0 to %half {
      %a = affine.load %A[%i, %j * 2] : memref<?x?xi32>
      %b = arith.addi %a, %v : i32
      affine.store %b, %A[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
