// A buffer that lives for one iteration is allocated once, before the nest.

// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t
// RUN: FileCheck %s < %t
// RUN: %same-result %s %t

// CHECK-LABEL: @freed_in_its_block
// CHECK-NEXT: %[[ROW:.*]] = memref.alloc()
// CHECK-NEXT: affine.for
// CHECK-NOT:  {{iter_args|memref.alloc}}
// CHECK:      {{^    }}memref.dealloc %[[ROW]]
// CHECK-NEXT: return
func.func @freed_in_its_block(%A: memref<4x5xi32>) {
  affine.for %i = 0 to 4 {
    %row = memref.alloc() : memref<5xi32>
    affine.for %j = 0 to 5 {
      %x = affine.load %A[%i, %j] : memref<4x5xi32>
      affine.store %x, %row[4 - %j] : memref<5xi32>
    }
    %first = affine.load %row[0] : memref<5xi32>
    affine.store %first, %A[%i, 0] : memref<4x5xi32>
    memref.dealloc %row : memref<5xi32>
  }
  return
}

// CHECK-LABEL: @size_under_a_test
// CHECK:      %[[SIZE:.*]] = arith.select %{{.*}}, %{{[0-9]+}}, %c0 : index{{[[:space:]]+%alloca}}
// CHECK-SAME:   memref.alloca(%[[SIZE]])
// CHECK:      affine.for
func.func @size_under_a_test(%n: index, %out: memref<4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.if affine_set<()[n] : (n - 1 >= 0, 6 - n >= 0)>()[%n] {
      %row = memref.alloca(%n) : memref<?xi32>
      affine.for %j = 0 to %n {
        affine.store %v, %row[%j] : memref<?xi32>
      }
      %last = affine.load %row[symbol(%n) - 1] : memref<?xi32>
      affine.store %last, %out[%i] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: @size_in_a_loop_that_may_be_empty
// CHECK:      %[[SIZE:.*]] = arith.select
// CHECK-NEXT: %[[ROW:.*]] = memref.alloc(%[[SIZE]])
// CHECK:      {{^    }}memref.dealloc %[[ROW]]
func.func @size_in_a_loop_that_may_be_empty(%n: index, %out: memref<i32>, %v: i32) {
  affine.for %i = 0 to %n {
    %row = memref.alloc(%n) : memref<?xi32>
    affine.for %j = 0 to %n {
      affine.store %v, %row[%j] : memref<?xi32>
    }
    %x = affine.load %row[%i] : memref<?xi32>
    affine.store %x, %out[] : memref<i32>
    memref.dealloc %row : memref<?xi32>
  }
  return
}

// Its size changes, so it is carried.
// CHECK-LABEL: @growing
// CHECK-NOT:  ub.poison
// CHECK:      iter_args
// CHECK:        memref.alloc(
func.func @growing(%out: memref<4xi32>, %v: i32) {
  affine.for %i = 1 to 4 {
    %row = memref.alloc(%i) : memref<?xi32>
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %row[%j] : memref<?xi32>
    }
    %x = affine.load %row[0] : memref<?xi32>
    affine.store %x, %out[%i] : memref<4xi32>
    memref.dealloc %row : memref<?xi32>
  }
  return
}

// The next iteration reads it.
// CHECK-LABEL: @handed_on
// CHECK:      affine.for
// CHECK:        memref.alloc()
func.func @handed_on(%out: memref<4xi32>, %v: i32) {
  %first = memref.alloc() : memref<2xi32>
  affine.store %v, %first[0] : memref<2xi32>
  affine.store %v, %first[1] : memref<2xi32>
  %last = affine.for %i = 0 to 4 iter_args(%old = %first) -> memref<2xi32> {
    %new = memref.alloc() : memref<2xi32>
    affine.for %j = 0 to 2 {
      %x = affine.load %old[1 - %j] : memref<2xi32>
      %y = arith.muli %x, %v : i32
      affine.store %y, %new[%j] : memref<2xi32>
      affine.store %x, %out[%i] : memref<4xi32>
    }
    memref.dealloc %old : memref<2xi32>
    affine.yield %new : memref<2xi32>
  }
  memref.dealloc %last : memref<2xi32>
  return
}

// For n <= 0 the input allocates nothing, so a buffer before the nest would be a new leak.
// CHECK-LABEL: @never_freed_and_maybe_unreached
// CHECK-NOT:     memref.alloc()
// CHECK:         affine.for
// CHECK:           memref.alloc()
func.func @never_freed_and_maybe_unreached(%A: memref<5xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    %row = memref.alloc() : memref<5xi32>
    affine.for %j = 0 to 5 {
      affine.store %v, %row[%j] : memref<5xi32>
      %x = affine.load %row[0] : memref<5xi32>
      affine.store %x, %A[%j] : memref<5xi32>
    }
  }
  return
}
