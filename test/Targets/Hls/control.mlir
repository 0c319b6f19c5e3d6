// RUN: polyperfect-translate --mlir-to-hls %s | FileCheck %s
// RUN: %same-result %s %s --c

#id = affine_map<(i) -> (i)>

// CHECK-LABEL: void guards(float A[16][16], int n, float v) {
// CHECK-NEXT:   loop_i: for (int i = 0; i < n; i++) {
// CHECK-NEXT:     loop_j: for (int j = 0; j <= i; j++) {
// CHECK-NEXT:       if (j == 0) {
// CHECK-NEXT:         A[i][i] = v;
// CHECK-NEXT:       } else if (j < i) {
// CHECK-NEXT:         A[i][i - j - 1] -= v * A[j][floor_mod(j - 3, 4)];
func.func @guards(%A: memref<16x16xf32>, %n: i32, %v: f32) {
  %0 = arith.index_cast %n : i32 to index
  affine.for %arg3 = 0 to %0 {
    affine.for %arg4 = 0 to affine_map<(i) -> (i + 1)>(%arg3) {
      affine.if affine_set<(j) : (-j >= 0)>(%arg4) {
        affine.store %v, %A[%arg3, %arg3] : memref<16x16xf32>
      } else {
        affine.if affine_set<(i, j) : (i - j - 1 >= 0)>(%arg3, %arg4) {
          %1 = affine.load %A[%arg3, %arg3 - %arg4 - 1] : memref<16x16xf32>
          %2 = affine.load %A[%arg4, (%arg4 - 3) mod 4] : memref<16x16xf32>
          %3 = arith.mulf %v, %2 : f32
          %4 = arith.subf %1, %3 : f32
          affine.store %4, %A[%arg3, %arg3 - %arg4 - 1] : memref<16x16xf32>
        }
      }
    }
  }
  return
}

// CHECK-LABEL: float stays_perfect(
// CHECK-NEXT:   float sum = 0.0f;
// CHECK-NEXT:   for (int64_t i = 0; i < n; i++) {
// CHECK-NEXT:     for (int j = 0; j < 8; j++) {
// CHECK-NEXT:       sum += A[i][j];
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT:   return sum;
func.func @stays_perfect(%A: memref<8x8xf32>, %n: index) -> f32 {
  %zero = ub.poison : f32
  %start = arith.constant 0.0 : f32
  %r:2 = affine.for %i = 0 to %n iter_args(%sum = %start, %unread = %zero) -> (f32, f32) {
    %row = affine.for %j = 0 to 8 iter_args(%inner = %sum) -> f32 {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      %next = arith.addf %inner, %a : f32
      affine.yield %next : f32
    }
    affine.yield %row, %unread : f32, f32
  }
  return %r#0 : f32
}

// All carried values change at once.
// CHECK-LABEL: void rotation(
func.func @rotation(%n: index, %x: i32, %y: i32, %z: i32) -> (i32, i32, i32) {
  %r:3 = affine.for %i = 0 to %n iter_args(%a = %x, %b = %y, %c = %z) -> (i32, i32, i32) {
    %s:2 = affine.if affine_set<(i) : (i mod 2 == 0)>(%i) -> (i32, i32) {
      affine.yield %b, %a : i32, i32
    } else {
      %sum = arith.addi %a, %b : i32
      affine.yield %a, %sum : i32, i32
    }
    affine.yield %c, %s#0, %s#1 : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

// The bound is read once, though the loop changes its cell.
// CHECK-LABEL: void loaded_bound(
func.func @loaded_bound(%count: memref<1xi8>) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %c0 = arith.constant 0 : index
  %n = memref.load %count[%c0] : memref<1xi8>
  scf.for %i = %zero to %n step %one : i8 {
    memref.store %i, %count[%c0] : memref<1xi8>
  }
  return
}

// CHECK-LABEL: int64_t halving(
// CHECK: while (true) {
// CHECK: break;
func.func @halving(%x: memref<1xi64>, %n: index) -> i64 {
  %one = arith.constant 1 : i64
  %start = arith.index_cast %n : index to i64
  %r = scf.while (%left = %start) : (i64) -> i64 {
    %half = arith.shrui %left, %one : i64
    affine.store %half, %x[0] : memref<1xi64>
    %more = arith.cmpi ugt, %left, %one : i64
    scf.condition(%more) %half : i64
  } do {
  ^bb0(%next: i64):
    scf.yield %next : i64
  }
  return %r : i64
}

// CHECK-LABEL: float parallel_loops(
// CHECK: rows: for (int i = 0; i < 4; i++) {
func.func @parallel_loops(%A: memref<8x8xf32>, %n: index) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %sum = affine.parallel (%i, %j) = (0, 1) to (4, min(symbol(%n), 8)) step (1, 2) reduce ("addf") -> f32 {
    %a = affine.load %A[%i, %j] : memref<8x8xf32>
    affine.yield %a : f32
  } {loop_name = "rows"}
  %product = scf.parallel (%i) = (%c1) to (%n) step (%c2) init (%sum) -> f32 {
    %a = memref.load %A[%i, %i] : memref<8x8xf32>
    scf.reduce(%a : f32) {
    ^bb0(%x: f32, %y: f32):
      %z = arith.mulf %x, %y : f32
      scf.reduce.return %z : f32
    }
  }
  scf.forall (%i, %j) in (2, %n) {
    memref.store %product, %A[%i, %j] : memref<8x8xf32>
  }
  return %product : f32
}

// CHECK-LABEL: int64_t cases(
// CHECK: assert(n >= 0 && "no \042sign\042\012*/");
func.func @cases(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %natural = arith.cmpi sge, %n, %c0 : index
  cf.assert %natural, "no \"sign\"\n*/"
  %r = scf.index_switch %n -> index
  case 2 {
    scf.yield %c0 : index
  }
  case 5 {
    %square = arith.muli %n, %n : index
    scf.yield %square : index
  }
  default {
    %less = arith.subi %c0, %n : index
    %again = func.call @even(%n) : (index) -> index
    %both = arith.addi %less, %again : index
    scf.yield %both : index
  }
  return %r : index
}

func.func private @even(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %more = arith.cmpi sgt, %n, %c1 : index
  %r = scf.if %more -> index {
    %less = arith.subi %n, %c1 : index
    %inner = func.call @cases(%less) : (index) -> index
    scf.yield %inner : index
  } else {
    scf.yield %n : index
  }
  return %r : index
}
