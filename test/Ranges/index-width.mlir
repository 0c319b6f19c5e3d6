// New bounds and guards fit the index of the module's data layout.

// RUN: polyperfect-opt %s --affine-loop-perfection --verify-diagnostics --mlir-print-local-scope | FileCheck %s

module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  func.func private @visit()

  func.func @sum_of_sizes(%n: index, %m: index) {
    // expected-remark @below {{a bound or a guard might not fit in 32 bits}}
    affine.for %i = 0 to 3 {
      affine.for %j = 0 to %n {
        func.call @visit() : () -> ()
      }
      affine.for %j = 0 to %m {
        func.call @visit() : () -> ()
      }
    }
    return
  }

  func.func @sum_of_constants() {
    // expected-remark @below {{a bound or a guard might not fit in 32 bits}}
    affine.for %i = 0 to 3 {
      affine.for %j = 0 to 2000000000 {
        func.call @visit() : () -> ()
      }
      affine.for %j = 0 to 200000000 {
        func.call @visit() : () -> ()
      }
    }
    return
  }

  // Widening would add 1 to the greatest index.
  func.func @widened_from_a_symbol(%n: index, %m: index) {
    // expected-remark @below {{a bound or a guard might not fit in 32 bits}}
    affine.for %i = 0 to 3 {
      func.call @visit() : () -> ()
      affine.for %j = %m to %n {
        func.call @visit() : () -> ()
      }
    }
    return
  }

  // The guard n - j - 1 would wrap at the least n, so n is raised to 0.
  // CHECK-LABEL: @widened_from_zero
  // CHECK:      affine.max affine_map<()[s0] -> (s0, 0)>
  // CHECK:      affine.for
  // CHECK-NEXT:   affine.for
  func.func @widened_from_zero(%n: index, %m: index) {
    affine.for %i = 0 to %m {
      func.call @visit() : () -> ()
      affine.for %j = 0 to %n {
        func.call @visit() : () -> ()
      }
      func.call @visit() : () -> ()
    }
    return
  }

  // CHECK-LABEL: @triangle
  // CHECK:      affine.for
  // CHECK-NEXT:   affine.for
  func.func @triangle(%n: index) {
    affine.for %i = 0 to %n {
      affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
        func.call @visit() : () -> ()
      }
      func.call @visit() : () -> ()
    }
    return
  }
}
