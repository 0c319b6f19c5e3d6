// What may trap stays behind what may not return.

// RUN: polyperfect-opt %s --affine-loop-perfection="siblings=fuse distinct-args" | FileCheck %s
// RUN: polyperfect-opt %s --affine-loop-perfection="guards=relaxed distinct-args" | FileCheck %s --check-prefix=EARLY

// The two loops touch no common memory, and have 6 + 6 iterations.
// CHECK-LABEL: @assertion_then_division
// CHECK: affine.for %{{.*}} = 0 to 2
// CHECK-NEXT: affine.for %{{.*}} = 0 to 12
func.func @assertion_then_division(%bad: index, %start: index) -> index {
  %result = affine.for %i = 0 to 2 iter_args(%outer = %start) -> index {
    affine.for %j = 0 to 6 {
      %isFine = arith.cmpi ne, %j, %bad : index
      cf.assert %isFine, "a divisor is zero"
    }
    %last = affine.for %j = 0 to 6 iter_args(%inner = %outer) -> index {
      %divisor = affine.apply affine_map<(j)[bad] -> (5 - j - bad)>(%j)[%bad]
      %quotient = arith.divsi %inner, %divisor : index
      affine.yield %quotient : index
    }
    affine.yield %last : index
  }
  return %result : index
}

// CHECK-LABEL: @endless_loop_then_store
// CHECK: affine.for %{{.*}} = 0 to 2
// CHECK-NEXT: affine.for %{{.*}} = 0 to 12
func.func @endless_loop_then_store(%waits: i1, %A: memref<?xi32>, %v: i32) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 6 {
      scf.while : () -> () {
        %isLast = arith.cmpi sgt, %j, %i : index
        %again = arith.andi %waits, %isLast : i1
        scf.condition(%again)
      } do {
        scf.yield
      }
    }
    affine.for %j = 0 to 6 {
      affine.store %v, %A[%j] : memref<?xi32>
    }
  }
  return
}

// The quotient is not repeated, which would put it ahead of the assertion.
// EARLY-LABEL: @division_in_an_epilogue
// EARLY:      cf.assert
// EARLY:      affine.if
// EARLY-NEXT:   arith.divsi
func.func @division_in_an_epilogue(%bad: index, %start: index) -> index {
  %result = affine.for %i = 0 to 2 iter_args(%outer = %start) -> index {
    affine.for %j = 0 to 6 {
      %isFine = arith.cmpi ne, %j, %bad : index
      cf.assert %isFine, "a divisor is zero"
    }
    %divisor = affine.apply affine_map<(i)[bad] -> (bad - 5)>(%i)[%bad]
    %quotient = arith.divsi %i, %divisor : index
    %sum = arith.addi %outer, %quotient : index
    affine.yield %sum : index
  }
  return %result : index
}

// Another thread may wait for the count, and then read all of the data.
// CHECK-LABEL: @data_then_atomic
// CHECK: affine.for %{{.*}} = 0 to 2
// CHECK-NEXT: affine.for %{{.*}} = 0 to 12
func.func @data_then_atomic(%data: memref<6xi32>, %count: memref<i32>, %v: i32) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 6 {
      affine.store %v, %data[%j] : memref<6xi32>
    }
    affine.for %j = 0 to 6 {
      omp.atomic.update memory_order(release) %count : memref<i32> {
      ^bb0(%old: i32):
        %new = arith.addi %old, %v : i32
        omp.yield(%new : i32)
      }
    }
  }
  return
}
