// RUN: polyperfect-opt %s --affine-loop-perfection=tile-sizes=3,2 --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// A tile is at least one step long, so none is empty.
// CHECK-LABEL: @long_steps
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 4 {
// CHECK-NOT:     affine.if
// CHECK:         return
func.func @long_steps(%A: memref<40x6xi32>, %v: i32) {
  affine.for %i = 0 to 40 step 10 {
    affine.for %j = 0 to 6 {
      affine.store %v, %A[%i, %j] : memref<40x6xi32>
    }
  }
  return
}

// isl merges the division by the outer step with that by the tile size. That multiplies the
// symbol by the step, and the product would overflow.
func.func @nested_divisions(%x: memref<i32>, %n: index, %v: i32) {
  %far = arith.constant 3000000000000000000 : index
  %start = arith.addi %n, %far : index
  affine.for %i = 0 to 4398046511104 step 1099511627776 {
    // expected-remark @below {{nest left imperfect}}
    scf.execute_region {
      // expected-remark @below {{nest not tiled: a bound or a guard might not fit in 64 bits}}
      affine.for %j = %start to affine_map<(i)[s] -> (i floordiv 1099511627776 + s + 2)>(%i)[%start] step 2 {
        affine.for %k = 0 to 2 {
          affine.store %v, %x[] : memref<i32>
        }
      }
      scf.yield
    }
  }
  return
}
