// The C of each form computes what the input does.
// DEFINE: %{form} =
// DEFINE: %{compare} = polyperfect-opt %s %{form} -o %t.mlir && %same-result %s %t.mlir --c --distinct-args

// RUN: %{compare}
// REDEFINE: %{form} = --affine-loop-perfection
// RUN: %{compare}
// REDEFINE: %{form} = --affine-loop-perfection=flatten
// RUN: %{compare}
// REDEFINE: %{form} = --affine-loop-perfection="guard-op=select statements=distribute siblings=fuse distinct-args"
// RUN: %{compare}

#i = affine_map<(i) -> (i)>

// The widened inner loop ends at a minimum.
func.func @bound_is_a_minimum(%A: memref<6x6xf32>, %count: memref<1xf32>, %v: f32) {
  affine.for %i = 0 to 20 {
    %old = affine.load %count[0] : memref<1xf32>
    %new = arith.addf %old, %v : f32
    affine.store %new, %count[0] : memref<1xf32>
    affine.for %j = #i(%i) to 6 {
      affine.store %new, %A[%i, %j] : memref<6x6xf32>
    }
  }
  return
}

func.func @below_zero(%A: memref<12x12xf32>, %y: memref<12xf32>, %n: index, %v: f32) {
  affine.for %i = -2 to %n {
    affine.store %v, %y[%i + 2] : memref<12xf32>
    affine.for %j = -3 to #i(%i) {
      affine.store %v, %A[%i + 2, %j + 3] : memref<12x12xf32>
    }
  }
  return
}

func.func @negative_mod(%A: memref<8x3xf32>, %v: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = #i(%i) to 8 step 3 {
      affine.store %v, %A[%j, (%i - 5) mod 3] : memref<8x3xf32>
    }
  }
  return
}

// The carried values start as poison, and one of them is an index.
func.func @carried(%A: memref<8x8xf32>, %y: memref<8xf32>, %n: index, %v: f32) -> f32 {
  %zero = arith.constant 0 : index
  %total = affine.for %i = 0 to 8 iter_args(%outer = %v) -> f32 {
    %scale = affine.load %y[%i] : memref<8xf32>
    affine.store %outer, %y[%i] : memref<8xf32>
    %row:2 = affine.for %j = 0 to %n iter_args(%sum = %outer, %last = %zero) -> (f32, index) {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      %scaled = arith.mulf %a, %scale : f32
      %next = arith.addf %sum, %scaled : f32
      affine.yield %next, %j : f32, index
    }
    %picked = memref.load %A[%i, %row#1] : memref<8x8xf32>
    %mixed = arith.subf %row#0, %picked : f32
    affine.yield %mixed : f32
  }
  return %total : f32
}

// Distribution keeps the sums in a buffer on the heap.
func.func @scratch(%A: memref<8x8xf32>, %B: memref<8x8xf32>, %v: f32) {
  affine.for %i = 0 to 8 {
    %total = affine.for %j = 0 to 8 iter_args(%sum = %v) -> f32 {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      %next = arith.addf %sum, %a : f32
      affine.yield %next : f32
    }
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      %share = arith.divf %a, %total : f32
      affine.store %share, %B[%i, %j] : memref<8x8xf32>
    }
  }
  return
}
