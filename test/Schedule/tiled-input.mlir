// isl's scheduler can take minutes on a nest that is tiled already, so it is not asked.

// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args schedule=isl strict" -verify-diagnostics -o %t
// RUN: %same-result --distinct-args %s %t

func.func @blocks(%a: memref<40xi32>, %b: memref<4xi32>, %v: i32) {
  // expected-remark @below {{nest kept in its original order: its bounds are those of tiles}}
  affine.for %tile = 0 to 3 {
    affine.store %v, %b[%tile] : memref<4xi32>
    affine.for %i = affine_map<(t) -> (t * 16)>(%tile) to min affine_map<(t) -> (t * 16 + 16, 40)>(%tile) {
      affine.store %v, %a[%i] : memref<40xi32>
    }
  }
  return
}
