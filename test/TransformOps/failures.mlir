// RUN: polyperfect-opt %s --transform-interpreter --split-input-file --verify-diagnostics

// A declined nest is an error unless it is suppressed.
func.func @declined(%n: index, %a: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    affine.store %i, %a[%i] : memref<4xindex>
    // expected-note@+1 {{not quasi-affine}}
    affine.for %j = 0 to affine_map<(i)[n] -> (i * n)>(%i)[%n] {
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.sequence %root : !transform.any_op failures(propagate) {
    ^bb0(%module: !transform.any_op):
      %loops = transform.structured.match ops {["affine.for"]} in %module : (!transform.any_op) -> !transform.any_op
      // expected-error@+1 {{nest left imperfect: a bound of this loop is not quasi-affine}}
      transform.polyperfect.perfect %loops : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

// With `strict`, it cannot be suppressed.
func.func @declined(%n: index, %a: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    affine.store %i, %a[%i] : memref<4xindex>
    // expected-note@+1 {{not quasi-affine}}
    affine.for %j = 0 to affine_map<(i)[n] -> (i * n)>(%i)[%n] {
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.sequence %root : !transform.any_op failures(suppress) {
    ^bb0(%module: !transform.any_op):
      %loops = transform.structured.match ops {["affine.for"]} in %module : (!transform.any_op) -> !transform.any_op
      // expected-error@+1 {{nest left imperfect}}
      transform.polyperfect.perfect %loops {options = "strict"} : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

// Each target must be a loop.
// expected-note@+1 {{the target is here}}
func.func private @no_loop()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.sequence %root : !transform.any_op failures(propagate) {
    ^bb0(%module: !transform.any_op):
      %loops = transform.structured.match ops {["func.func"]} in %module : (!transform.any_op) -> !transform.any_op
      // expected-error@+1 {{expected a counted loop, not 'func.func'}}
      transform.polyperfect.perfect %loops : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

transform.sequence failures(propagate) {
^bb0(%loops: !transform.any_op):
  // expected-error@+1 {{has bad options: unknown value 'both' for option 'carry'}}
  transform.polyperfect.perfect %loops {options = "carry=both"} : (!transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%loops: !transform.any_op):
  // expected-error@+1 {{need a whole function}}
  transform.polyperfect.perfect %loops {options = "validate"} : (!transform.any_op) -> !transform.any_op
}

// -----

transform.sequence failures(propagate) {
^bb0(%loops: !transform.any_op):
  // expected-error@+1 {{has the unknown attribute "siblings"}}
  transform.polyperfect.perfect %loops {siblings = "keep"} : (!transform.any_op) -> !transform.any_op
}
