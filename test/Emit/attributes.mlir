// RUN: split-file %s %t
// RUN: polyperfect-opt %t/good.mlir --allow-unregistered-dialect --affine-loop-perfection=strict \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: polyperfect-opt %t/bad.mlir --affine-loop-perfection --verify-diagnostics --split-input-file

// RUN: not polyperfect-opt %t/bad.mlir --affine-loop-perfection=guards=best 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// OPTION: error: unknown value 'best' for option 'guards'; expected one of: irredundant, plain, relaxed

//--- good.mlir
// CHECK-LABEL: @kept
// CHECK:           "other.before"() : () -> () loc("before")
// CHECK-NEXT:    } loc("before")
// CHECK-NEXT:    "other.inside"() : () -> () loc("inside")
// CHECK-NEXT:  } {pipeline = 2 : i64} loc("inner")
// CHECK-NEXT: } {name = "rows"} loc("outer")
func.func @kept() {
  affine.for %i = 0 to 4 {
    "other.before"() : () -> () loc("before")
    affine.for %j = 0 to 4 {
      "other.inside"() : () -> () loc("inside")
    } {pipeline = 2} loc("inner")
  } {name = "rows"} loc("outer")
  return
}

// CHECK-LABEL: @merged
// CHECK: } {first, shared = 1 : i64} loc(fused["a", "b"])
func.func @merged() {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      "other.effect"() : () -> ()
    } {first, shared = 1} loc("a")
    affine.for %j = 0 to 4 {
      "other.effect"() : () -> ()
    } {shared = 2} loc("b")
  }
  return
}

// CHECK-LABEL: @skipped
// CHECK-NOT: affine.if
// CHECK:     return
func.func @skipped() {
  affine.for %i = 0 to 4 {
    "other.effect"() : () -> ()
    affine.for %j = 0 to 4 {
      "other.effect"() : () -> ()
      affine.for %k = 0 to 4 {
      }
    }
  } {polyperfect.skip}
  return
}

// The fork stays, the band below it is perfected, and the next nest is joined.
// CHECK-LABEL: @overridden
// CHECK-NEXT: affine.for %{{.*}} = 0 to 2
// CHECK-NEXT:   affine.for %{{.*}} = 0 to 3
// CHECK-NEXT:     affine.for %{{.*}} = 0 to 4
// CHECK:            scf.if
// CHECK:        affine.for %{{.*}} = 0 to 5
// CHECK:      affine.for %{{.*}} = 0 to 6
// CHECK-NEXT:   affine.for %{{.*}} = 0 to 15
// CHECK-NEXT:     affine.if
func.func @overridden() {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      "other.effect"() : () -> ()
      affine.for %k = 0 to 4 {
      }
    }
    affine.for %j = 0 to 5 {
    }
  } {polyperfect.options = "siblings=keep guard-op=scf"}
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 7 {
      "other.effect"() : () -> ()
    }
    affine.for %j = 0 to 8 {
      "other.effect"() : () -> ()
    }
  }
  return
}

//--- bad.mlir
func.func @unknown_option() {
  // expected-error @below {{polyperfect.options: unknown option 'sibling'}}
  affine.for %i = 0 to 4 {
  } {polyperfect.options = "sibling=keep"}
  return
}

// -----

func.func @unknown_value() {
  affine.for %i = 0 to 4 {
    // expected-error @below {{unknown value 'box' for option 'bounds'}}
    affine.for %j = 0 to 4 {
    } {polyperfect.options = "bounds=box"}
  }
  return
}

// -----

func.func @contradiction() {
  affine.for %i = 0 to 4 {
    // expected-error @below {{'carry=array' contradicts 'carry=cell'}}
    affine.for %j = 0 to 4 {
    } {polyperfect.options = "carry=array"}
  } {polyperfect.options = "carry=cell"}
  return
}

// -----

func.func @no_string() {
  // expected-error @below {{polyperfect.options: expected a string}}
  affine.for %i = 0 to 4 {
  } {polyperfect.options = 3}
  return
}

// -----

func.func @report() {
  // expected-error @below {{option 'report' covers the whole module}}
  affine.for %i = 0 to 4 {
  } {polyperfect.options = "report=one.json"}
  return
}
