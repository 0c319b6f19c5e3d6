// Point 8 of the CGRA contract: a value that goes through `iter_args` is in
// time under any schedule, so none of these nests is padded.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original strict" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// Both loads take their values from one chain of registers.
// CHECK-LABEL: @two_back
// CHECK:       affine.for %{{.*}} = 2 to 24 iter_args(%{{[^,]*}}, %{{[^,]*}}) -> (i32, i32)
// CHECK-NOT:     affine.for
// CHECK:       return
func.func @two_back(%x: memref<24xi32>, %v: i32) {
  affine.for %i = 2 to 24 {
    %a = affine.load %x[%i - 1] : memref<24xi32>
    %b = affine.load %x[%i - 2] : memref<24xi32>
    %c = arith.muli %a, %v : i32
    %d = arith.addi %c, %b : i32
    %e = arith.muli %d, %d : i32
    %f = arith.addi %e, %v : i32
    affine.store %f, %x[%i] : memref<24xi32>
  }
  return
}

// The register keeps the cell where the store does not run.
// CHECK-LABEL: @guarded_store
// CHECK:       affine.for %{{.*}} = 0 to 12 iter_args
// CHECK-NOT:     affine.for
// CHECK:       return
func.func @guarded_store(%A: memref<4x12xi32>, %best: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 12 {
      %old = affine.load %best[%i] : memref<4xi32>
      %a = affine.load %A[%i, %j] : memref<4x12xi32>
      %wins = arith.cmpi sgt, %a, %old : i32
      scf.if %wins {
        affine.store %a, %best[%i] : memref<4xi32>
      }
    }
  }
  return
}

// The row overwrites its own pivot, and the register follows that.
// CHECK-LABEL: @pivot
// CHECK:       affine.for %{{.*}} = 0 to 12 iter_args
// CHECK-NOT:     affine.for
// CHECK:       return
func.func @pivot(%A: memref<12x12xi32>) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 12 {
      %pivot = affine.load %A[%i, %i] : memref<12x12xi32>
      %a = affine.load %A[%i, %j] : memref<12x12xi32>
      %sum = arith.addi %a, %pivot : i32
      affine.store %sum, %A[%i, %j] : memref<12x12xi32>
    }
  }
  return
}

// Two values are handed on, and one of them is only delayed. No branch may end
// up last in another, where the back end would merge control twice in a row.
// CHECK-LABEL: @two_chains
// CHECK:       affine.for %{{.*}} = 1 to 20 iter_args(%{{[^,]*}}, %{{[^,]*}}) -> (i32, i32)
// CHECK-NOT:     affine.for
// CHECK:       return
func.func @two_chains(%x: memref<20xi32>, %y: memref<20xi32>) {
  affine.for %i = 1 to 20 {
    %a = affine.load %x[%i - 1] : memref<20xi32>
    %b = affine.load %y[%i - 1] : memref<20xi32>
    %c = arith.muli %a, %a : i32
    %d = arith.addi %c, %b : i32
    %e = arith.muli %d, %a : i32
    affine.store %e, %x[%i] : memref<20xi32>
    affine.store %a, %y[%i] : memref<20xi32>
  }
  return
}

// Without its guard, the load would follow the store in the next iteration.
// CHECK-LABEL: @load_keeps_its_guard
// CHECK:       affine.for %{{.*}} = 0 to 12 {
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 12 {
// CHECK-NOT:     {{affine.for|affine.load %arg1}}
// CHECK:         scf.if
// CHECK-NEXT:      affine.load %arg1
func.func @load_keeps_its_guard(%A: memref<12x12xi32>, %y: memref<12xi32>) {
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 12 {
      affine.if affine_set<(i, j) : (i - j == 0)>(%i, %j) {
        %old = affine.load %y[%i] : memref<12xi32>
        %new = arith.muli %old, %old : i32
        affine.store %new, %y[%i] : memref<12xi32>
      }
      %a = affine.load %A[%i, %j] : memref<12x12xi32>
      %twice = arith.addi %a, %a : i32
      affine.store %twice, %A[%i, %j] : memref<12x12xi32>
    }
  }
  return
}
