// A load leaves its guard only if its buffer is proved live.
// RUN: polyperfect-opt %s --affine-loop-perfection=guard-op=select | FileCheck %s

func.func private @consume(memref<8xi32>)

// CHECK-LABEL: @handed_to_a_call
// CHECK:       affine.for
// CHECK:         scf.if
// CHECK-NEXT:      affine.load
func.func @handed_to_a_call(%y: memref<8xi32>, %isLive: i1, %v: i32) {
  %table = memref.alloc() : memref<8xi32>
  call @consume(%table) : (memref<8xi32>) -> ()
  affine.for %j = 0 to 8 {
    %x = scf.if %isLive -> i32 {
      %t = affine.load %table[%j] : memref<8xi32>
      scf.yield %t : i32
    } else {
      scf.yield %v : i32
    }
    affine.store %x, %y[%j] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @freed_in_the_loop
// CHECK:       scf.if
// CHECK-NEXT:    affine.load
func.func @freed_in_the_loop(%y: memref<8xi32>) {
  %table = memref.alloc() : memref<8xi32>
  affine.for %j = 0 to 8 {
    affine.if affine_set<(j) : (j == 0)>(%j) {
      %t = affine.load %table[0] : memref<8xi32>
      affine.store %t, %y[0] : memref<8xi32>
      memref.dealloc %table : memref<8xi32>
    }
  }
  return
}

// CHECK-LABEL: @freed_afterwards
// CHECK-NOT:   scf.if
// CHECK:       arith.select
func.func @freed_afterwards(%y: memref<8xi32>, %useTable: i1, %v: i32) {
  %table = memref.alloc() : memref<8xi32>
  affine.for %j = 0 to 8 {
    %x = scf.if %useTable -> i32 {
      %t = affine.load %table[%j] : memref<8xi32>
      scf.yield %t : i32
    } else {
      scf.yield %v : i32
    }
    affine.store %x, %y[%j] : memref<8xi32>
  }
  memref.dealloc %table : memref<8xi32>
  return
}
