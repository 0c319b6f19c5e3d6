// RUN: polyperfect-opt %s --affine-loop-perfection=strict --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @unit_tiles
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to %
// CHECK-NEXT:      affine.for %[[J:.*]] = 0 to 4
// CHECK-NEXT:        affine.store %{{.*}}[0, %[[I]], %[[J]]]
func.func @unit_tiles(%A: memref<1x16x4xi32>, %n: index, %v: i32) {
  affine.for %batch = 0 to 1 {
    affine.for %tile = 0 to %n {
      affine.for %i = affine_map<(t) -> (t)>(%tile) to min affine_map<(t)[n] -> (t + 1, n)>(%tile)[%n] {
        affine.for %j = 0 to 4 {
          affine.store %v, %A[%batch, %i, %j] : memref<1x16x4xi32>
        }
      }
    }
  }
  return
}

// CHECK-LABEL: @carried
// CHECK:         affine.for
// CHECK-NOT:     .for
func.func @carried(%x: memref<8xi32>, %v: i32) -> i32 {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %all = affine.for %i = 0 to 4 iter_args(%a = %v) -> i32 {
    %part = scf.for %k = %c2 to %c5 step %c5 iter_args(%b = %a) -> i32 {
      %w = memref.load %x[%k] : memref<8xi32>
      %next = arith.addi %b, %w : i32
      scf.yield %next : i32
    }
    affine.yield %part : i32
  }
  return %all : i32
}

// One has a name, and the other may be empty.
// CHECK-LABEL: @kept
// CHECK-COUNT-2: affine.for
func.func @kept(%x: memref<8xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to 1 {
    affine.for %j = 0 to min affine_map<()[n] -> (1, n)>()[%n] {
      affine.store %v, %x[%i + %j] : memref<8xi32>
    }
  } {loop_name = "once"}
  return
}
