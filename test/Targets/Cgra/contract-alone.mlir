// The contract can be checked without the pipeline, and that changes nothing.
// RUN: polyperfect-opt %s --check-cgra-contract -o %t 2>&1 | FileCheck %s -DKIND=warning
// RUN: polyperfect-opt %s | diff - %t
// RUN: not polyperfect-opt %s --check-cgra-contract=strict 2>&1 | FileCheck %s -DKIND=error
// CHECK: [[KIND]]: CGRA contract, point

// What the pipeline passes as strict, the check passes too.
// RUN: polyperfect-opt %s --perfect-for-cgra=strict | polyperfect-opt --check-cgra-contract=strict -o /dev/null

func.func @triangle(%A: memref<8x9xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %A[%i, 8] : memref<8x9xi32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %A[%i, %j] : memref<8x9xi32>
    }
  }
  return
}
