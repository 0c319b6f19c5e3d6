// RUN: polyperfect-opt %s -split-input-file -verify-diagnostics \
// RUN:   --affine-loop-perfection="assume='all >= 1'" | FileCheck %s

// A loop that is never empty is not widened, and its body needs no guard.
// CHECK-LABEL: @public
// CHECK:      affine.for %{{.*}} = 0 to %arg1 {
// CHECK-NEXT:   affine.for %{{.*}} = 0 to %arg2 {
// CHECK-NEXT:     affine.if
// CHECK-NOT:      affine.if
// CHECK:      return
func.func @public(%A: memref<?x?xf32>, %n: index, %m: index, %x: f32, %flag: i1) {
  affine.for %i = 0 to %n {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// -----

// The attribute adds to the option. Both reach through a cast and a difference,
// and into an scf.for.
// CHECK-LABEL: @through_arithmetic
// CHECK:      %[[LESS:.*]] = arith.subi
// CHECK-NOT:  affine.max
// CHECK:      affine.for
// CHECK-NEXT:   affine.for
// CHECK-NEXT:     affine.if
// CHECK-NOT:      affine.if
// CHECK:      return
func.func @through_arithmetic(%A: memref<?x?xf32>, %size: i32, %x: f32)
    attributes {polyperfect.assume = "arg1 != 1"} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %size : i32 to index
  %m = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %x, %A[%i, %c0] : memref<?x?xf32>
    scf.for %j = %c0 to %m step %c1 {
      memref.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// -----

// A sum may wrap, whatever its flags say, so it is not known to be positive.
// CHECK-LABEL: @may_wrap
// CHECK: affine.max
func.func @may_wrap(%A: memref<?x?xf32>, %n: index, %size: i32, %x: f32) {
  %one = arith.constant 1 : i32
  %more = arith.addi %size, %one overflow<nsw> : i32
  %m = arith.index_cast %more : i32 to index
  affine.for %i = 0 to %n {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// -----

// A private function gets what all its calls pass.
// CHECK-LABEL: func.func private @kept
// CHECK-NOT:   affine.max
// CHECK:       return
func.func private @kept(%A: memref<?x?xf32>, %m: index, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// A call in the module outranks the promise, for a public function too.
// CHECK-LABEL: func.func @broken
// CHECK:       affine.max
func.func @broken(%A: memref<?x?xf32>, %m: index, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func private @recursive
// CHECK:       affine.max
// expected-remark@+1 {{the assumption is not taken in full for 'recursive': a recursion reaches it}}
func.func private @recursive(%A: memref<?x?xf32>, %m: index, %x: f32, %again: i1) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  scf.if %again {
    %zero = arith.constant 0 : index
    %no = arith.constant false
    func.call @recursive(%A, %zero, %x, %no) : (memref<?x?xf32>, index, f32, i1) -> ()
  }
  return
}

// CHECK-LABEL: func.func private @addressed
// CHECK:       affine.max
// expected-remark@+1 {{it has uses other than calls}}
func.func private @addressed(%A: memref<?x?xf32>, %m: index, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<?x?xf32>
    affine.for %j = 0 to %m {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @caller
func.func @caller(%n: index, %A: memref<?x?xf32>, %x: f32, %again: i1)
    -> ((memref<?x?xf32>, index, f32) -> ()) {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %less = arith.subi %n, %c1 : index
  call @kept(%A, %n, %x) : (memref<?x?xf32>, index, f32) -> ()
  call @kept(%A, %c7, %x) : (memref<?x?xf32>, index, f32) -> ()
  // expected-remark@+1 {{the assumption is not taken in full for 'broken': this call may pass other sizes}}
  call @broken(%A, %less, %x) : (memref<?x?xf32>, index, f32) -> ()
  call @recursive(%A, %n, %x, %again) : (memref<?x?xf32>, index, f32, i1) -> ()
  call @addressed(%A, %n, %x) : (memref<?x?xf32>, index, f32) -> ()
  %address = func.constant @addressed : (memref<?x?xf32>, index, f32) -> ()
  return %address : (memref<?x?xf32>, index, f32) -> ()
}

// -----

// expected-error@+1 {{polyperfect.assume names arg1, which this function does not have as an integer}}
func.func @no_integer(%n: index, %x: f32) attributes {polyperfect.assume = "arg1 > 0"} {
  return
}

// -----

// expected-error@+1 {{no sizes satisfy the assumption 'all >= 1' and the assumption 'arg0 < 0'}}
func.func @contradiction(%n: index) attributes {polyperfect.assume = "arg0 < 0"} {
  return
}

// -----

// expected-error@+1 {{in the types of this function's arguments}}
func.func @too_narrow(%n: i8) attributes {polyperfect.assume = "arg0 > 200"} {
  return
}

// -----

// expected-error@+1 {{polyperfect.assume: expected a string}}
func.func @no_string(%n: index) attributes {polyperfect.assume = 1} {
  return
}

// -----

func.func @on_a_loop(%n: index) {
  // expected-error@+1 {{polyperfect.assume belongs on a function}}
  affine.for %i = 0 to %n {
  } {polyperfect.assume = "arg0 > 1"}
  return
}

// -----

func.func @in_the_options_of_a_loop(%n: index) {
  // expected-error@+1 {{option 'assume' covers no single loop}}
  affine.for %i = 0 to %n {
  } {polyperfect.options = "assume=arg0>1"}
  return
}
