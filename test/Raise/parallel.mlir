// A level that was parallel stays parallel.

// RUN: polyperfect-opt %s --affine-loop-perfection='loops=all strict' -o %t
// RUN: FileCheck %s --implicit-check-not=polyperfect. < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @outer
// CHECK:      affine.parallel (%{{.*}}, %{{.*}}) = (0, 1) to (3, 7) step (1, 2) {
// CHECK-NEXT:   affine.for
func.func @outer(%x: memref<3x7x5xi32>, %v: i32) {
  affine.parallel (%i, %j) = (0, 1) to (3, 7) step (1, 2) {
    affine.store %v, %x[%i, %j, 0] : memref<3x7x5xi32>
    affine.for %k = 1 to 5 {
      %a = affine.load %x[%i, %j, %k - 1] : memref<3x7x5xi32>
      %b = arith.addi %a, %v : i32
      affine.store %b, %x[%i, %j, %k] : memref<3x7x5xi32>
    }
  }
  return
}

// The prologue touches no cell that another iteration does.
// CHECK-LABEL: @inner
// CHECK:      affine.for
// CHECK-NEXT:   affine.parallel (%{{.*}}) = (1) to (5) {
// CHECK-NEXT:     affine.if
func.func @inner(%x: memref<3x5xi32>, %v: i32, %w: i32) {
  affine.for %i = 0 to 3 {
    affine.store %v, %x[%i, 0] : memref<3x5xi32>
    affine.parallel (%j) = (1) to (5) {
      affine.store %w, %x[%i, %j] : memref<3x5xi32>
    }
  }
  return
}

// CHECK-LABEL: @affine_reduction
// CHECK:      affine.parallel {{.*}} reduce ("ori") -> (i32) {
// CHECK-NEXT:   %[[ROW:.*]]:2 = affine.for
// CHECK:        affine.yield %[[ROW]]#0
func.func @affine_reduction(%x: memref<3x5xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %r = affine.parallel (%i) = (0) to (3) reduce ("ori") -> i32 {
    %s = affine.for %j = 0 to min affine_map<()[n] -> (n, 5)>()[%n]
        iter_args(%a = %zero) -> i32 {
      %v = affine.load %x[%i, %j] : memref<3x5xi32>
      %b = arith.addi %a, %v : i32
      affine.yield %b : i32
    }
    %square = arith.muli %s, %s : i32
    affine.yield %square : i32
  }
  return %r : i32
}

// CHECK-LABEL: @scf_reduction
// CHECK:      scf.parallel (%{{.*}}, %{{.*}}) = {{.*}} init (%arg1) -> i32 {
// CHECK-NEXT:   {{affine|scf}}.for
// CHECK:        scf.reduce(
// CHECK:          arith.xori
func.func @scf_reduction(%x: memref<3x4x5xi32>, %first: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %r = scf.parallel (%i, %j) = (%c0, %c0) to (%c3, %c4) step (%c1, %c1)
      init (%first) -> i32 {
    %start = memref.load %x[%i, %j, %c4] : memref<3x4x5xi32>
    %s = scf.for %k = %c0 to %j step %c1 iter_args(%a = %start) -> i32 {
      %v = memref.load %x[%i, %j, %k] : memref<3x4x5xi32>
      %b = arith.addi %a, %v : i32
      scf.yield %b : i32
    }
    scf.reduce(%s : i32) {
    ^bb0(%p: i32, %q: i32):
      %both = arith.xori %p, %q : i32
      scf.reduce.return %both : i32
    }
  }
  return %r : i32
}
