// What the CGRA pipeline may not take out of a nest stays in it.
// RUN: polyperfect-opt %s --perfect-for-cgra=distinct-args 2> /dev/null | FileCheck %s
// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args guard-op=scf" 2> /dev/null | FileCheck %s

// CHECK-LABEL: @thread_id
// CHECK:       gpu.launch
// CHECK:         gpu.thread_id
func.func @thread_id(%x: memref<8xindex>, %limit: index, %n: index) {
  affine.for %i = 0 to 2 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
               threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
      %id = gpu.thread_id y
      %most = arith.maxui %id, %limit : index
      memref.store %most, %x[%id] : memref<8xindex>
      gpu.terminator
    }
  }
  return
}

// CHECK-LABEL: @yielded_memref
// CHECK:       affine.for
// CHECK:         affine.store
func.func @yielded_memref(%even: memref<4xf32>, %odd: memref<4xf32>, %is_odd: i1, %v: f32) {
  affine.for %i = 0 to 4 {
    %target = scf.if %is_odd -> memref<4xf32> {
      scf.yield %odd : memref<4xf32>
    } else {
      scf.yield %even : memref<4xf32>
    }
    affine.store %v, %target[%i] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @division_in_a_loop_that_may_be_empty
// CHECK:       affine.for
// CHECK:         arith.divsi
func.func @division_in_a_loop_that_may_be_empty(%x: memref<8xi32>, %n: index, %a: i32, %b: i32) {
  affine.for %i = 0 to %n {
    %q = arith.divsi %a, %b : i32
    affine.store %q, %x[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @large_alloca
// CHECK:       affine.for
// CHECK:         memref.alloca
func.func @large_alloca(%x: memref<8xf32>, %n: index, %k: index, %v: f32) {
  affine.for %i = 0 to %n {
    %table = memref.alloca() : memref<100000000xf32>
    affine.store %v, %table[%i] : memref<100000000xf32>
    %picked = affine.load %table[%k] : memref<100000000xf32>
    affine.store %picked, %x[%i] : memref<8xf32>
  }
  return
}

// Scratch that the input leaks is freed, since it may now be allocated in vain.
// CHECK-LABEL: @leaked_scratch
// CHECK:       memref.alloc()
// CHECK:       affine.for
// CHECK:       memref.dealloc
// CHECK-NEXT:  return
func.func @leaked_scratch(%x: memref<8xf32>, %n: index, %v: f32) {
  affine.for %i = 0 to %n {
    %cell = memref.alloc() : memref<f32>
    affine.store %v, %cell[] : memref<f32>
    %same = affine.load %cell[] : memref<f32>
    affine.store %same, %x[%i] : memref<8xf32>
  }
  return
}

// CHECK-LABEL: @alignment_through_a_view
// CHECK:       memref.load %arg0[{{.*}}alignment = 4
func.func @alignment_through_a_view(%A: memref<4x4xvector<8xf32>>, %y: memref<4xvector<8xf32>>) {
  affine.for %i = 0 to 4 {
    %row = memref.subview %A[%i, 0] [1, 4] [1, 1] : memref<4x4xvector<8xf32>> to memref<4xvector<8xf32>, strided<[1], offset: ?>>
    %a = memref.load %row[%i] {alignment = 4} : memref<4xvector<8xf32>, strided<[1], offset: ?>>
    affine.store %a, %y[%i] : memref<4xvector<8xf32>>
  }
  return
}
