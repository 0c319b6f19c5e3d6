// Point 10 of the CGRA contract. It stays a warning with `strict`.
// The input itself runs differently after the lowering of MLIR 19.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args schedule=original strict" -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WARN --implicit-check-not=warning:
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// Each substitute is tried on every byte.
// CHECK-LABEL: @integers
// CHECK-NOT:   {{arith.sh|divui|remui|floordivsi|ceildivsi|absi|extsi|trunci}}
// CHECK:       return
func.func @integers(%R: memref<10x256xi8>, %wide: memref<256xi32>) {
  %three = arith.constant 3 : i8
  %four = arith.constant 4 : i8
  %minus_five = arith.constant -5 : i8
  affine.for %i = 0 to 256 {
    %number = arith.index_cast %i : index to i32
    %a = arith.trunci %number : i32 to i8
    %extended = arith.extsi %a : i8 to i32
    affine.store %extended, %wide[%i] : memref<256xi32>
    %low = arith.andi %a, %four : i8
    %is_set = arith.cmpi eq, %low, %four : i8
    %divisor = arith.select %is_set, %minus_five, %three : i8
    %shl = arith.shli %a, %three : i8
    affine.store %shl, %R[0, %i] : memref<10x256xi8>
    %shrs = arith.shrsi %a, %three : i8
    affine.store %shrs, %R[1, %i] : memref<10x256xi8>
    %shru = arith.shrui %a, %three : i8
    affine.store %shru, %R[2, %i] : memref<10x256xi8>
    %divu = arith.divui %a, %four : i8
    affine.store %divu, %R[3, %i] : memref<10x256xi8>
    %remu = arith.remui %a, %four : i8
    affine.store %remu, %R[4, %i] : memref<10x256xi8>
    %floor = arith.floordivsi %a, %three : i8
    affine.store %floor, %R[5, %i] : memref<10x256xi8>
    %ceil = arith.ceildivsi %a, %three : i8
    affine.store %ceil, %R[6, %i] : memref<10x256xi8>
    %floor_by_any = arith.floordivsi %a, %divisor : i8
    affine.store %floor_by_any, %R[7, %i] : memref<10x256xi8>
    %ceil_by_any = arith.ceildivsi %a, %divisor : i8
    affine.store %ceil_by_any, %R[8, %i] : memref<10x256xi8>
    %abs = math.absi %a : i8
    affine.store %abs, %R[9, %i] : memref<10x256xi8>
  }
  return
}

// One warning for each kind of operation. What does not vary leaves the nest.
// CHECK-LABEL: @floats
// CHECK-NEXT:  math.sqrt
// CHECK-NEXT:  affine.for
func.func @floats(%x: memref<8xf32>, %v: f32) {
  affine.for %i = 0 to 8 {
    %root = math.sqrt %v : f32
    %a = affine.load %x[%i] : memref<8xf32>
    // WARN: :[[#@LINE+1]]:10: warning: CGRA contract, point 10: the back end has no lowering for 'arith.negf'
    %b = arith.negf %a : f32
    %c = arith.mulf %b, %root : f32
    %d = arith.negf %c : f32
    affine.store %d, %x[%i] : memref<8xf32>
  }
  return
}

// CHECK-LABEL: @shift_by_data
func.func @shift_by_data(%x: memref<8xi32>) {
  %mask = arith.constant 7 : i32
  affine.for %i = 0 to 8 {
    %a = affine.load %x[%i] : memref<8xi32>
    %amount = arith.andi %a, %mask : i32
    // WARN: :[[#@LINE+1]]:{{.*}} warning: {{.*}} no lowering for 'arith.shli'
    %b = arith.shli %a, %amount : i32
    affine.store %b, %x[%i] : memref<8xi32>
  }
  return
}

// No warning: the back end lowers this.
// CHECK-LABEL: @fused_multiply_add
func.func @fused_multiply_add(%x: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %a = affine.load %x[%i] : memref<8xf32>
    %b = llvm.intr.fmuladd(%a, %a, %a) : (f32, f32, f32) -> f32
    affine.store %b, %x[%i] : memref<8xf32>
  }
  return
}

// The constants of a substitute fill the whole type, and a shift may reach the
// sign bit.
// CHECK-LABEL: @wide_integers
// CHECK-DAG:   arith.constant -1 : i96
// CHECK-DAG:   arith.constant 1180591620717411303424 : i96
// CHECK-NOT:   {{arith.sh|floordivsi}}
// CHECK:       return
func.func @wide_integers(%R: memref<3x16xi64>) {
  %three = arith.constant 3 : i96
  %eight = arith.constant 8 : i96
  %forty = arith.constant 40 : i96
  %seventy = arith.constant 70 : i96
  %top = arith.constant 95 : i96
  affine.for %i = 0 to 16 {
    %number = arith.index_cast %i : index to i96
    %a = arith.subi %number, %eight : i96
    %high = arith.shli %a, %seventy : i96
    %back = arith.shrui %high, %eight : i96
    %middle = arith.shrsi %back, %forty : i96
    %low = arith.trunci %middle : i96 to i64
    affine.store %low, %R[0, %i] : memref<3x16xi64>
    %sign = arith.shrsi %a, %top : i96
    %signs = arith.trunci %sign : i96 to i64
    affine.store %signs, %R[1, %i] : memref<3x16xi64>
    %floor = arith.floordivsi %a, %three : i96
    %third = arith.trunci %floor : i96 to i64
    affine.store %third, %R[2, %i] : memref<3x16xi64>
  }
  return
}
