// A function that fails gets its body back, and leaves no kernel in the module.
// RUN: not polyperfect-opt %s --perfect-for-cgra="distinct-args strict" --mlir-print-ir-after-failure 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=_kernel --implicit-check-not=accelerator
// RUN: polyperfect-opt %s --perfect-for-cgra=distinct-args 2> /dev/null | grep 'call @both_kernel0'

// CHECK: error: CGRA contract, point 5
// CHECK: func.func @both
// CHECK-NEXT: affine.for
func.func private @inspect(memref<40x40xi32>)

func.func @both(%A: memref<40x40xi32>, %v: i32) {
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %A[%i, %j] : memref<40x40xi32>
    }
  }
  affine.for %i = 0 to 40 {
    func.call @inspect(%A) : (memref<40x40xi32>) -> ()
  }
  return
}
