// A padded bound fits in an index, whatever the values of the symbols.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original strict" -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t --distinct-args

// CHECK-LABEL: @from_zero
// CHECK:       %[[END:.*]] = affine.min #{{.*}}()[%arg2]
// CHECK:       affine.apply #{{.*}}()[%[[END]]]
func.func private @from_zero(%y: memref<4xi32>, %rows: index, %n: index) {
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %n {
      %old = affine.load %y[%j] : memref<4xi32>
      %new = arith.muli %old, %old : i32
      affine.store %new, %y[%j] : memref<4xi32>
    }
  }
  return
}

// A row may end at the greatest index, so the padded one counts from 0.
// CHECK-LABEL: @from_anywhere
// CHECK:       affine.for
// CHECK-NEXT:    affine.for %{{.*}} = 0 to
func.func private @from_anywhere(%y: memref<4xi32>, %rows: index, %m: index, %n: index) {
  affine.for %i = 0 to %rows {
    affine.for %j = %m to affine_map<()[n] -> (n + 20)>()[%n] {
      %old = affine.load %y[%j - symbol(%m)] : memref<4xi32>
      %new = arith.muli %old, %old : i32
      affine.store %new, %y[%j - symbol(%m)] : memref<4xi32>
    }
  }
  return
}

func.func @extremes(%y: memref<4xi32>, %z: memref<4xi32>) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %least = arith.constant -9223372036854775808 : index
  %start = arith.constant 9223372036854775804 : index
  %end = arith.constant 9223372036854775787 : index
  %greatest = arith.constant 9223372036854775807 : index
  call @from_zero(%y, %two, %two) : (memref<4xi32>, index, index) -> ()
  call @from_zero(%y, %two, %least) : (memref<4xi32>, index, index) -> ()
  call @from_zero(%y, %zero, %greatest) : (memref<4xi32>, index, index) -> ()
  call @from_anywhere(%z, %two, %start, %end) : (memref<4xi32>, index, index, index) -> ()
  call @from_anywhere(%z, %two, %start, %least) : (memref<4xi32>, index, index, index) -> ()
  call @from_anywhere(%z, %zero, %least, %end) : (memref<4xi32>, index, index, index) -> ()
  return
}
