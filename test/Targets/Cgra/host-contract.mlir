// A host function from any source may have loops, if each of them launches a kernel.
// RUN: polyperfect-opt %s --check-cgra-contract --verify-diagnostics -o /dev/null
// RUN: not polyperfect-opt %s --check-cgra-contract=strict -o /dev/null 2> /dev/null

func.func private @row(%A: memref<8x8xi32>, %i: index, %v: i32) {
  affine.for %j = 0 to %i {
    affine.store %v, %A[%i, %j] : memref<8x8xi32>
  }
  return
}

func.func @host(%A: memref<8x8xi32>, %v: i32) attributes {accelerator = "host"} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    func.call @row(%A, %i, %v) : (memref<8x8xi32>, index, i32) -> ()
    // expected-warning @below {{point 1: this 'scf.for' is no affine.for}}
    scf.for %j = %i to %c8 step %c1 {
      memref.store %v, %A[%j, %i] : memref<8x8xi32>
    }
  }
  return
}

func.func @unmarked(%A: memref<8x8xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-warning @below {{point 1: this 'scf.for' is no affine.for}}
  scf.for %i = %c0 to %c8 step %c1 {
    func.call @row(%A, %i, %v) : (memref<8x8xi32>, index, i32) -> ()
  }
  return
}
