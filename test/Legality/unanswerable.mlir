// Every imperfect nest gets an answer, if only the reason why there is none.

// RUN: polyperfect-opt --affine-perfection-legality %s --verify-diagnostics -o /dev/null

func.func private @visit()

func.func @fork() {
  // expected-remark @below {{cannot tell whether simple sinking is legal: it is not defined for a loop with several child loops}}
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
    }
    affine.for %j = 0 to 3 {
    }
  }
  return
}

func.func @fork_below_a_band() {
  // expected-remark @below {{simple sinking is legal for all sizes}}
  affine.for %i = 0 to 3 {
    func.call @visit() : () -> ()
    // expected-remark @below {{several child loops}}
    affine.for %j = 0 to 3 {
      affine.for %k = 0 to 3 {
      }
      affine.for %k = 0 to 3 {
      }
    }
  }
  return
}

func.func @child_under_a_test(%test: i1) {
  // expected-remark @below {{it is not defined for a child loop under 'scf.if'}}
  affine.for %i = 0 to 3 {
    scf.if %test {
      affine.for %j = 0 to 3 {
      }
    }
  }
  return
}

func.func @other_loops(%from: index, %to: index, %step: index) {
  // expected-remark @below {{it is defined for 'affine.for' alone, and this nest has 'scf.for'}}
  scf.for %i = %from to %to step %step {
    func.call @visit() : () -> ()
    scf.for %j = %from to %to step %step {
    }
  }
  return
}

func.func @barrier(%n: index) {
  // expected-remark @below {{it depends on whether all threads take the same iterations}}
  affine.for %i = 0 to 3 {
    // expected-note @below {{they must reach this together}}
    gpu.barrier
    affine.for %j = 0 to %n {
    }
  }
  return
}

func.func @large_divisors(%n: index) {
  // expected-remark @below {{the budget is spent}}
  affine.for %i = 0 to %n {
    func.call @visit() : () -> ()
    affine.for %j = 0 to affine_map<(i)[n] -> (((i * 7 + n) mod 4093 * 11 + n) mod 8191)>(%i)[%n] {
    }
    func.call @visit() : () -> ()
  }
  return
}

// expected-remark @below {{the nest is in no function}}
affine.for %i = 0 to 3 {
  func.call @visit() : () -> ()
  affine.for %j = 0 to 3 {
  }
}
