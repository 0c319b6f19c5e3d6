// An scf.while is a statement, so this loop is no fork that siblings=keep asks to leave.
// RUN: polyperfect-opt %s --affine-loop-perfection="loops=affine siblings=keep" --verify-diagnostics -o /dev/null

func.func private @again() -> i1
func.func @while_beside_loop(%A: memref<?xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{this 'scf.for' is no level of a nest}}
  scf.for %i = %c0 to %n step %c1 {
    scf.while : () -> () {
      %more = func.call @again() : () -> i1
      scf.condition(%more)
    } do {
      scf.yield
    }
    scf.for %j = %c0 to %n step %c1 {
      memref.store %v, %A[%j] : memref<?xi32>
    }
  }
  return
}
