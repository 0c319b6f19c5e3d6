// RUN: polyperfect-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// The handle may hold loops inside each other. The result has each perfect nest,
// and no skipped one.
// CHECK-LABEL: func @all_loops
// CHECK:         scf.if
func.func @all_loops(%a: memref<4x4xindex>, %b: memref<4x4xindex>) {
  // expected-remark@+1 {{perfect}}
  affine.for %i = 0 to 4 {
    affine.store %i, %a[%i, 0] : memref<4x4xindex>
    affine.for %j = 0 to 4 {
      affine.store %j, %a[%i, %j] : memref<4x4xindex>
    }
    affine.for %j = 0 to 4 {
      affine.store %j, %b[%i, %j] : memref<4x4xindex>
    }
  }
  // expected-remark@+1 {{perfect}}
  affine.for %i = 0 to 4 {
  }
  affine.for %i = 0 to 4 {
  } {polyperfect.skip}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loops = transform.structured.match ops {["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %nests = transform.polyperfect.perfect %loops {options = "siblings=distribute distinct-args guard-op=scf"}
      : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %nests, "perfect" : !transform.any_op
    %count = transform.num_associations %nests : (!transform.any_op) -> !transform.param<i64>
    // expected-remark@+1 {{3 : i64}}
    transform.debug.emit_param_as_remark %count : !transform.param<i64>
    transform.yield
  }
}

// -----

// A script that suppresses the failure goes on with the other nests.
// CHECK-LABEL: func @one_declined
// CHECK:         affine.for
// CHECK-NEXT:      affine.store
// CHECK:         affine.if
func.func @one_declined(%n: index, %a: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    affine.store %i, %a[%i] : memref<4xindex>
    affine.for %j = 0 to %n {
    }
  }
  // expected-remark@+1 {{perfect}}
  affine.for %i = 0 to 4 {
    affine.store %i, %a[%i] : memref<4xindex>
    affine.for %j = 0 to 4 {
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%module: !transform.any_op):
      %loops = transform.structured.match ops {["affine.for"]} in %module : (!transform.any_op) -> !transform.any_op
      %nests = transform.polyperfect.perfect %loops {options = "empty-loops=keep"} : (!transform.any_op) -> !transform.any_op
      transform.debug.emit_remark_at %nests, "perfect" : !transform.any_op
    }
    transform.yield
  }
}
