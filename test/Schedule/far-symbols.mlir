// The symbol is a third of the range of an index, so three times it would overflow.
// RUN: polyperfect-opt %s --affine-loop-perfection="bounds=rectangular tile-sizes=4" -o %t
// RUN: %same-result %s %t

func.func private @probe_i32(i32) -> i32
func.func @far_start(%A: memref<32xi32>, %n: index, %m: index, %v: i32) {
  %key = arith.constant 3074457345618258618 : index
  %start = arith.xori %n, %key : index
  affine.for %i = 0 to affine_map<()[m] -> (m + 3)>()[%m] step 3 {
    scf.execute_region {
      affine.for %j = affine_map<(i)[s] -> (i + s - 1)>(%i)[%start] to affine_map<()[n, s] -> (n + s)>()[%n, %start] step 2 {
        %seen = func.call @probe_i32(%v) : (i32) -> i32
      }
      scf.yield
    }
  }
  return
}
