// The clamp of a padded row hides that the row has two iterations wherever there are two rows.
// The padding makes up for that, so the output passes the check.
// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args host-loops=none strict" -o %t
// RUN: polyperfect-opt %t --check-cgra-contract="distinct-args strict" -o /dev/null
// RUN: %same-result %s %t --distinct-args

func.func @solve(%T: memref<?x?xi32>, %x: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %given = affine.load %x[%i] : memref<?xi32>
    %rest = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%left = %given) -> i32 {
      %t = affine.load %T[%i, %j] : memref<?x?xi32>
      %known = affine.load %x[%j] : memref<?xi32>
      %term = arith.muli %t, %known : i32
      %less = arith.subi %left, %term : i32
      affine.yield %less : i32
    }
    affine.store %rest, %x[%i] : memref<?xi32>
  }
  return
}
