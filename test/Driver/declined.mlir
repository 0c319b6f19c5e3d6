// A declined nest stays as it was, with a remark at the cause.

// RUN: polyperfect-opt %s --allow-unregistered-dialect --affine-loop-perfection --verify-diagnostics -o %t
// RUN: polyperfect-opt %s --allow-unregistered-dialect | diff - %t

// RUN: not polyperfect-opt %s --allow-unregistered-dialect --affine-loop-perfection=strict 2>&1 \
// RUN:   | FileCheck %s
// CHECK: declined.mlir:{{[0-9]+}}:5: error: nest left imperfect: a bound of this loop is not quasi-affine

func.func @product_bound(%n: index) {
  affine.for %i = 0 to 4 {
    "other.effect"() : () -> ()
    // expected-remark @below {{nest left imperfect: a bound of this loop is not quasi-affine}}
    affine.for %j = 0 to affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%n] {
    }
  }
  return
}

func.func @product_in_the_prologue(%n: index) {
  affine.for %i = 0 to 4 {
    %end = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%i)[%n]
    // expected-remark @below {{a bound of this loop uses a value that is not quasi-affine and cannot be hoisted}}
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%end) {
    }
  }
  return
}

func.func @product_condition(%n: index) {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{this condition is not quasi-affine}}
    affine.if affine_set<(d0)[s0] : (d0 * s0 - 3 >= 0)>(%i)[%n] {
      affine.for %j = 0 to 4 {
      }
    }
  }
  return
}

func.func @growing_alloca() {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{the size of this alloca changes in the nest, so it cannot be hoisted}}
    %row = memref.alloca(%i) : memref<?xi32>
    affine.for %j = 0 to 4 {
      "other.use"(%row) : (memref<?xi32>) -> ()
    }
  }
  return
}

func.func @yielded_alloca(%test: i1, %other: memref<i32>) {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{this operation may yield an alloca}}
    %cell = scf.if %test -> memref<i32> {
      %own = memref.alloca() : memref<i32>
      scf.yield %own : memref<i32>
    } else {
      scf.yield %other : memref<i32>
    }
    affine.for %j = 0 to 4 {
      "other.use"(%cell) : (memref<i32>) -> ()
    }
  }
  return
}

func.func @would_wrap() {
  // expected-remark @below {{a bound or a guard might not fit in 64 bits}}
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 9223372036854775800 {
      "other.effect"() : () -> ()
    }
    affine.for %j = 0 to 9223372036854775800 {
      "other.effect"() : () -> ()
    }
  }
  return
}

func.func @behind_another_loop(%a: index, %b: index, %test: i1) {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{the loops inside this 'scf.for' cannot join the nest around it}}
    scf.for %k = %a to %b step %b {
      affine.for %j = 0 to 4 {
      }
    }
    // Taking this in would run its loop in vain, and perfect nothing.
    scf.if %test {
      affine.for %j = 0 to 4 {
      }
    }
  } {polyperfect.options = "loops=affine"}
  return
}
