// A large coefficient in a bound does not make the nest a tiled one.
// RUN: polyperfect-opt %s --affine-loop-perfection="schedule=isl strict" -o %t 2>&1 \
// RUN:   | not grep remark
// RUN: %same-result %s %t

func.func @wedge(%A: memref<4x64xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = affine_map<(i) -> (16 * i)>(%i) to 63 {
      affine.store %v, %A[%i, %j] : memref<4x64xi32>
    }
    affine.store %v, %A[%i, 63] : memref<4x64xi32>
  }
  return
}
