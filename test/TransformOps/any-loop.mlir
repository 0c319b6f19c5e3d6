// The operation takes any counted loop, and returns whichever loop it made.
// RUN: polyperfect-opt %s --transform-interpreter --verify-diagnostics -o /dev/null

func.func @triangle(%A: memref<?x?xi32>, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{flat}}
  scf.for %i = %c0 to %n step %c1 {
    memref.store %v, %A[%i, %i] : memref<?x?xi32>
    affine.for %j = 0 to %n {
      memref.store %v, %A[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops {["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %flat = transform.polyperfect.perfect %loop {options = "flatten"} : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %flat, "flat" : !transform.any_op
    transform.yield
  }
}
