// MLIR lowers each product of an affine map with nsw. The guards of the new order would hold
// 4 * %j, which overflows although their sums fit.
// RUN: polyperfect-opt %s --affine-loop-perfection="schedule=pipeline flatten" --verify-diagnostics -o /dev/null

module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  func.func @far_siblings(%n: index) {
    %key = arith.constant 715827898 : index
    %s = arith.xori %n, %key : index
    // expected-remark @below {{nest kept in its original order: a bound or a guard might not fit in 32 bits}}
    affine.for %t = 33554432 to affine_map<()[n] -> (n + 33554432)>()[%n] {
      %i = affine.apply affine_map<(t) -> (t - 33554432)>(%t)
      affine.for %j = affine_map<(i)[s] -> (i + s)>(%i)[%s] to affine_map<(i)[s] -> (i floordiv 3 + s)>(%i)[%s] {
      }
      affine.for %j = %s to min affine_map<(i)[s] -> (s + 7, (i + 3) mod 4 + s)>(%i)[%s] {
      }
      affine.for %j = 8192 to affine_map<(i) -> ((i ceildiv 4) * 4096)>(%i) step 4096 {
      }
    }
    return
  }
}
