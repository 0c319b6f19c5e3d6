// A loop whose bounds are not affine runs up to a limit on its length, with a
// guard on the data.

// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all strict' -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @short_rows
// CHECK:      affine.for %{{.*}} = 0 to 5
// CHECK-NEXT:   affine.for %[[K:.*]] = 0 to 6
// CHECK:          %[[IN:.*]] = arith.cmpi ult, %[[K]],
// CHECK:          scf.if %[[IN]]
func.func @short_rows(%lengths: memref<5xi32>, %rows: memref<5x6xi32>,
                      %sums: memref<5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 5 {
    %raw = affine.load %lengths[%i] : memref<5xi32>
    %length = arith.index_cast %raw : i32 to index
    %end = arith.minsi %length, %c6 : index
    %sum = scf.for %j = %c0 to %end step %c1 iter_args(%a = %zero) -> i32 {
      %v = memref.load %rows[%i, %j] : memref<5x6xi32>
      %b = arith.addi %a, %v : i32
      scf.yield %b : i32
    }
    affine.store %sum, %sums[%i] : memref<5xi32>
  }
  return
}

// A window of fixed length needs no guard, wherever it starts.
// CHECK-LABEL: @window
// CHECK:      affine.for %{{.*}} = 0 to 5
// CHECK-NEXT:   affine.for %{{.*}} = 0 to 3
// CHECK-NOT:  scf.if
// CHECK:      return
func.func @window(%starts: memref<5xi8>, %x: memref<260xi32>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to 5 {
    %raw = affine.load %starts[%i] : memref<5xi8>
    %start = arith.index_castui %raw : i8 to index
    %end = arith.addi %start, %c3 : index
    scf.for %j = %start to %end step %c1 {
      %v = arith.index_cast %i : index to i32
      memref.store %v, %x[%j] : memref<260xi32>
    }
  }
  return
}

// The size of a block is a symbol, and the last block may be short. So may the first, if the
// size exceeds the whole range.
// CHECK-LABEL: @blocks
// CHECK:      arith.ceildivsi
// CHECK:      affine.for
// CHECK-NEXT:   affine.for %{{.*}} = 0 to min
// CHECK:          scf.if
func.func @blocks(%x: memref<64xindex>, %n: index, %wanted: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.maxsi %wanted, %c1 : index
  scf.for %i = %c0 to %n step %size {
    %whole = arith.addi %i, %size : index
    %end = arith.minsi %whole, %n : index
    scf.for %j = %i to %end step %c1 {
      memref.store %i, %x[%j] : memref<64xindex>
    }
  }
  return
}

// The end of the last block wraps, which leaves that block empty.
// CHECK-LABEL: @wrapping_end
// CHECK:      affine.for %{{.*}} = 100 to 124 step 4
// CHECK-NEXT:   affine.for %{{.*}} = 0 to 9
func.func @wrapping_end(%first: i32) -> i32 {
  %from = arith.constant 100 : i8
  %to = arith.constant 124 : i8
  %c1 = arith.constant 1 : i8
  %c4 = arith.constant 4 : i8
  %c9 = arith.constant 9 : i8
  %r = scf.for %i = %from to %to step %c4 iter_args(%a = %first) -> i32 : i8 {
    %end = arith.addi %i, %c9 : i8
    %s = scf.for %j = %i to %end step %c1 iter_args(%b = %a) -> i32 : i8 {
      %wide = arith.extsi %j : i8 to i32
      %t = arith.addi %b, %wide : i32
      scf.yield %t : i32
    }
    scf.yield %s : i32
  }
  return %r : i32
}
