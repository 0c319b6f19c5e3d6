// Where no safe and valid form exists, the nest stays as it was.

// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --allow-unregistered-dialect --affine-loop-perfection --verify-diagnostics -o %t
// RUN: polyperfect-opt %s --allow-unregistered-dialect | diff - %t

func.func @poison_bound(%bits: index, %flags: memref<4xi1>) {
  %one = arith.constant 1 : index
  // expected-remark @below {{this value may be poison where the loop or the condition that uses it is not reached}}
  %size = arith.shli %one, %bits : index
  affine.for %i = 0 to 4 {
    %isValid = affine.load %flags[%i] : memref<4xi1>
    scf.if %isValid {
      affine.for %j = 0 to %size {
        "other.effect"() : () -> ()
      }
    }
  }
  return
}

func.func @alloca_after_a_check(%n: index) {
  affine.for %i = 0 to 4 {
    "other.check"(%n) : (index) -> ()
    // expected-remark @below {{this alloca is not always reached, so hoisting it might overflow the stack}}
    %table = memref.alloca(%n) : memref<?xi64>
    affine.for %j = 0 to 4 {
      "other.use"(%table) : (memref<?xi64>) -> ()
    }
  }
  return
}

func.func @carried_tensor() {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{a nest that carried it would not bufferize}}
    %row = "other.make"() : () -> tensor<4xi32>
    affine.for %j = 0 to 4 {
      "other.use"(%row) : (tensor<4xi32>) -> ()
    }
  }
  return
}

func.func @symbol_behind_a_product(%A: memref<?xi32>, %n: index, %m: index, %v: i32) {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{an affine map uses this value}}
    %least = affine.if affine_set<()[n, m] : (m - n >= 0)>()[%n, %m] -> index {
      affine.yield %n : index
    } else {
      affine.yield %m : index
    }
    affine.for %j = 0 to 4 {
      %offset = arith.muli %least, %n : index
      affine.store %v, %A[%j + symbol(%offset)] : memref<?xi32>
    }
  }
  return
}

func.func @result_as_a_symbol(%A: memref<?xi32>, %n: index, %test: i1, %v: i32) {
  scf.if %test {
    // expected-remark @below {{an affine map uses a result of this operation}}
    %end = affine.for %i = 0 to 4 iter_args(%outer = %n) -> index {
      %sum = affine.for %j = 0 to 4 iter_args(%inner = %outer) -> index {
        %next = arith.addi %inner, %j : index
        affine.yield %next : index
      }
      %twice = arith.addi %sum, %sum : index
      affine.yield %twice : index
    }
    affine.store %v, %A[symbol(%end)] : memref<?xi32>
  }
  return
}
