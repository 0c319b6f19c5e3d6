// MLIR 19 takes fewer values as symbols.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection=guard-op=select | FileCheck %s

#odd = affine_set<(i) : (i mod 2 - 1 == 0)>

// CHECK-LABEL: @exchange_on_a_gpu
// CHECK:       scf.if
// CHECK-NEXT:    affine.store {{.*}}workgroup
// CHECK:       gpu.barrier
// CHECK:       affine.load {{.*}}workgroup
// CHECK:       gpu.barrier
func.func @exchange_on_a_gpu(%out: memref<8x4xi32>, %v: i32) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%lane, %ty, %tz) in (%sx = %four, %sy = %one, %sz = %one) {
    %slots = memref.alloc() : memref<4xi32, #gpu.address_space<workgroup>>
    affine.for %round = 0 to 8 {
      affine.if #odd(%round) {
        affine.store %v, %slots[symbol(%lane)] : memref<4xi32, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      %theirs = affine.load %slots[3 - symbol(%lane)] : memref<4xi32, #gpu.address_space<workgroup>>
      affine.store %theirs, %out[%round, symbol(%lane)] : memref<8x4xi32>
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

// A plain allocation is shared once a parallel region uses it. Writing back the
// old value would race with the other threads' stores.
// CHECK-LABEL: @exchange_in_a_team
// CHECK:       scf.if
// CHECK-NEXT:    memref.store {{.*}} memref<4xi32>
// CHECK:       omp.barrier
// CHECK-NEXT:  memref.load {{.*}} memref<4xi32>
// CHECK:       omp.barrier
func.func @exchange_in_a_team(%out: memref<8xi32>, %v: i32) {
  %first = arith.constant 0 : index
  %slots = memref.alloc() : memref<4xi32>
  omp.parallel {
    affine.for %round = 0 to 8 {
      affine.if #odd(%round) {
        memref.store %v, %slots[%first] : memref<4xi32>
      }
      omp.barrier
      %seen = memref.load %slots[%first] : memref<4xi32>
      affine.store %seen, %out[%round] : memref<8xi32>
      omp.barrier
    }
    omp.terminator
  }
  return
}

// CHECK-LABEL: @barrier_keeps_its_branch
// CHECK:       scf.if
// CHECK-NEXT:    affine.store
// CHECK-NEXT:    gpu.barrier
// CHECK-NEXT:  }
func.func @barrier_keeps_its_branch(%out: memref<8xi32>, %v: i32) {
  affine.for %round = 0 to 8 {
    affine.if #odd(%round) {
      affine.store %v, %out[%round] : memref<8xi32>
      gpu.barrier
    }
  }
  return
}

// CHECK-LABEL: @store_stays_before_an_atomic
// CHECK:       affine.store
// CHECK:       memref.atomic_rmw
func.func @store_stays_before_an_atomic(%data: memref<8xi32> {llvm.noalias},
                                        %flag: memref<i32> {llvm.noalias}, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.if #odd(%i) {
      affine.store %v, %data[%i] : memref<8xi32>
    }
    %old = memref.atomic_rmw addi %v, %flag[] : (i32, memref<i32>) -> i32
  }
  return
}
