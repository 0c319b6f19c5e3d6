// Arrows go from row,column to row,column. A border is above (h) or left of (v)
// its cell.

// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args report=%t.html" -o /dev/null
// RUN: %python %S/read_page.py links %t.html | FileCheck %s --match-full-lines
// RUN: %python %S/read_page.py text %t.html | FileCheck %s --check-prefix=TEXT

// CHECK:      flow: 0,0>1,0 0,1>1,1 0,2>1,2
// CHECK-NEXT: order: 0,0>0,1 0,1>0,2 1,0>1,1 1,1>1,2
// CHECK-NEXT: tiles:
// TEXT:       Estimated at the sizes of the code.
func.func @both_kinds(%A: memref<4x4xf32>) {
  affine.for %i = 1 to 3 {
    affine.for %j = 0 to 3 {
      %above = affine.load %A[%i - 1, %j] : memref<4x4xf32>
      %right = affine.load %A[%i, %j + 1] : memref<4x4xf32>
      %sum = arith.addf %above, %right : f32
      affine.store %sum, %A[%i, %j] : memref<4x4xf32>
    }
  }
  return
}

// A sum in iter_args starts afresh in each row.
// CHECK-NEXT: flow: 0,0>0,1 1,0>1,1
// CHECK-NEXT: order:
// CHECK-NEXT: tiles:
func.func @register(%B: memref<2xf32>, %x: f32) {
  affine.for %i = 0 to 2 {
    %total = affine.for %j = 0 to 2 iter_args(%old = %x) -> f32 {
      %new = arith.addf %old, %x : f32
      affine.yield %new : f32
    }
    affine.store %total, %B[%i] : memref<2xf32>
  }
  return
}

// CHECK-NEXT: flow:
// CHECK-NEXT: order:
// CHECK-NEXT: tiles: v0,2 h2,0 h2,1 v1,2 h2,2 v2,2
func.func @tiles(%A: memref<3x3xf32>, %x: f32) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      affine.store %x, %A[%i, %j] : memref<3x3xf32>
    }
  } {polyperfect.options = "tile-sizes=2"}
  return
}

// The sizes are large enough for more than two of the input's own tiles.
// TEXT-LABEL: in @large_tiles
// TEXT:       Estimated at arg1 = 32, arg0 = 32.
// TEXT:       border of a tile
// TEXT:       Accesses to unknown cells have no arrows.
// TEXT:       Drawn at arg1 = 250, arg0 = 250.
func.func private @use(index)
func.func @large_tiles(%n: index, %m: index) {
  affine.for %t = 0 to %m step 100 {
    affine.for %i = 0 to %n {
      affine.for %j = affine_map<(t) -> (t)>(%t) to min affine_map<(t)[m] -> (t + 100, m)>(%t)[%m] {
        func.call @use(%j) : (index) -> ()
      }
    }
  }
  return
}
