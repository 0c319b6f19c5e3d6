// The caches are small, so that the kernels can be too.
// RUN: echo '{"format_version": 1, "base": "cpu", "launch_cycles": 2, "caches": [{"bytes": 8192, "miss_cycles": 60}]}' > %t.json
// RUN: polyperfect-opt %s --perfect-for-cpu="distinct-args strict target=%t.json" --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// RUN: polyperfect-opt %s --perfect-for-cpu=distinct-args --mlir-print-local-scope | FileCheck %s --check-prefix=ROWS

// RUN: polyperfect-opt %s --perfect-for-cpu="distinct-args parallel validate" --mlir-print-local-scope -o %t.parallel
// RUN: FileCheck %s --check-prefix=PARALLEL < %t.parallel
// RUN: %same-result %s %t.parallel --distinct-args

// The innermost loop runs along the rows of B and C, with no guard.
// CHECK-LABEL: @product
// CHECK-NOT:   affine.if
// CHECK:       affine.load %arg1[%{{.*}}, %[[J:[a-z0-9]+]]]
// CHECK-NOT:   affine.for
// CHECK:       affine.store %{{.*}}, %arg2[%{{.*}}, %[[J]]]
// PARALLEL-LABEL: @product
// PARALLEL:       affine.parallel
func.func @product(%A: memref<40x40xf32>, %B: memref<40x40xf32>, %C: memref<40x40xf32>, %zero: f32) {
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to 40 {
      affine.store %zero, %C[%i, %j] : memref<40x40xf32>
      affine.for %k = 0 to 40 {
        %a = affine.load %A[%i, %k] : memref<40x40xf32>
        %b = affine.load %B[%k, %j] : memref<40x40xf32>
        %c = affine.load %C[%i, %j] : memref<40x40xf32>
        %term = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %term : f32
        affine.store %sum, %C[%i, %j] : memref<40x40xf32>
      }
    }
  }
  return
}

// One of the two arrays is walked across its rows in either order, so tiles pay.
// CHECK-LABEL: @transpose
// CHECK-COUNT-4: affine.for
// CHECK-LABEL: @paths
func.func @transpose(%A: memref<150x150xf32>, %B: memref<150x150xf32>) {
  affine.for %i = 0 to 150 {
    affine.for %j = 0 to 150 {
      %a = affine.load %A[%i, %j] : memref<150x150xf32>
      affine.store %a, %B[%j, %i] : memref<150x150xf32>
    }
  }
  return
}

// Each row is cut around the cell that it both reads and writes. That cell is then loaded once for each part.
// ROWS-LABEL: @paths
// ROWS:       affine.for %[[K:.*]] = 0 to 40
// ROWS-NEXT:    affine.for %[[I:.*]] = 0 to 40
// ROWS:           scf.if
// ROWS-NEXT:        affine.load %arg0[%[[I]], %[[K]]]
// ROWS-NEXT:        affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0)>(%[[K]])
// ROWS:           affine.store %{{.*}}, %arg0[%[[I]], %[[K]]]
// ROWS:           affine.for %{{.*}} = affine_map<(d0) -> (d0 + 1)>(%[[K]]) to 40
func.func @paths(%D: memref<40x40xi32>) {
  affine.for %k = 0 to 40 {
    affine.for %i = 0 to 40 {
      affine.for %j = 0 to 40 {
        %direct = affine.load %D[%i, %j] : memref<40x40xi32>
        %to = affine.load %D[%i, %k] : memref<40x40xi32>
        %from = affine.load %D[%k, %j] : memref<40x40xi32>
        %via = arith.addi %to, %from : i32
        %best = arith.minsi %direct, %via : i32
        affine.store %best, %D[%i, %j] : memref<40x40xi32>
      }
    }
  }
  return
}

// No loop is independent, but the tiles of one wavefront are.
// PARALLEL-LABEL: @relax
// PARALLEL:       affine.for
// PARALLEL-NEXT:    affine.parallel
// PARALLEL-NEXT:      affine.for
func.func @relax(%A: memref<100x100xi32>) {
  affine.for %i = 1 to 100 {
    affine.for %j = 1 to 100 {
      %up = affine.load %A[%i - 1, %j] : memref<100x100xi32>
      %left = affine.load %A[%i, %j - 1] : memref<100x100xi32>
      %sum = arith.addi %up, %left : i32
      affine.store %sum, %A[%i, %j] : memref<100x100xi32>
    }
  }
  return
}

// All iterations share the cell.
// PARALLEL-LABEL: @shared_cell
// PARALLEL-NOT:   affine.parallel
func.func @shared_cell(%A: memref<40xi32>, %last: memref<i32>) {
  affine.for %i = 0 to 40 {
    %a = affine.load %A[%i] : memref<40xi32>
    affine.store %a, %last[] : memref<i32>
  }
  return
}
