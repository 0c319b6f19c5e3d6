// If the arguments may overlap, each load must wait for the store before it. That form would
// not map, and would be hundreds of times slower, so the function stays.
// RUN: polyperfect-opt %s --perfect-for-cgra=host-loops=none -o %t 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: polyperfect-opt %s | diff - %t
// CHECK: warning: function left as it was: {{.*}} times as many iterations{{.*}}give distinct-args

// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none report=%t.json" -o /dev/null && grep '"failed": true' %t.json
// RUN: not polyperfect-opt %s --perfect-for-cgra="host-loops=none strict" -o /dev/null
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none memory-hazards=warn" -o /dev/null 2>&1 | not grep 'left as it was'

func.func @ping_pong(%x: memref<?xi32>, %y: memref<?xi32>) {
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %p0 = affine.load %x[%j + 0] : memref<?xi32>
      %q0 = arith.muli %p0, %p0 : i32
      affine.store %q0, %y[%i + 0] : memref<?xi32>
      %p1 = affine.load %y[%j + 1] : memref<?xi32>
      %q1 = arith.muli %p1, %p1 : i32
      affine.store %q1, %x[%i + 1] : memref<?xi32>
      %p2 = affine.load %x[%j + 2] : memref<?xi32>
      %q2 = arith.muli %p2, %p2 : i32
      affine.store %q2, %y[%i + 2] : memref<?xi32>
      %p3 = affine.load %y[%j + 3] : memref<?xi32>
      %q3 = arith.muli %p3, %p3 : i32
      affine.store %q3, %x[%i + 3] : memref<?xi32>
      %p4 = affine.load %x[%j + 4] : memref<?xi32>
      %q4 = arith.muli %p4, %p4 : i32
      affine.store %q4, %y[%i + 4] : memref<?xi32>
      %p5 = affine.load %y[%j + 5] : memref<?xi32>
      %q5 = arith.muli %p5, %p5 : i32
      affine.store %q5, %x[%i + 5] : memref<?xi32>
    }
  }
  return
}
