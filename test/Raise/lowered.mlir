// All that --lower-affine writes is read back, where the range of a symbol shows that no sum wraps.

// RUN: mlir-opt %s --lower-affine | polyperfect-opt \
// RUN:   --affine-loop-perfection='loops=all strict' --mlir-print-local-scope -o %t
// RUN: FileCheck %s --implicit-check-not=scf. --implicit-check-not=arith.divsi \
// RUN:   --implicit-check-not=arith.remsi --implicit-check-not=memref.load < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @divisions
// CHECK:      affine.for %{{.*}} = -5 to 9
// CHECK-NEXT:   affine.for {{.*}} = max {{.*}} floordiv 3{{.*}} to min {{.*}} floordiv 2
// CHECK:          affine.load {{.*}} mod 4
func.func @divisions(%x: memref<4xi32>, %y: memref<14xi32>, %size: i32) {
  %n = arith.index_cast %size : i32 to index
  affine.for %i = -5 to 9 {
    %v = arith.index_cast %i : index to i32
    affine.store %v, %y[%i + 5] : memref<14xi32>
    affine.for %j = max affine_map<(i) -> (i floordiv 3, -1)>(%i)
        to min affine_map<(i)[n] -> ((i + n) ceildiv 2, 7)>(%i)[%n] {
      %a = affine.load %x[(%i - %j) mod 4] : memref<4xi32>
      %b = arith.addi %a, %v : i32
      affine.store %b, %x[%j mod 4] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: @conditions
// CHECK:      affine.for
// CHECK-NEXT:   affine.for
// CHECK:          affine.if
func.func @conditions(%x: memref<8xi32>, %size: i32, %v: i32) {
  %n = arith.index_cast %size : i32 to index
  affine.for %i = 0 to 8 {
    affine.if affine_set<(i)[n] : (i mod 2 == 0, n - i >= 0)>(%i)[%n] {
      affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
        %a = affine.load %x[%j] : memref<8xi32>
        %b = arith.addi %a, %v : i32
        affine.store %b, %x[%i] : memref<8xi32>
      }
    } else {
      affine.store %v, %x[%i] : memref<8xi32>
    }
  }
  return
}
