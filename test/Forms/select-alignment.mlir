// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection="guard-op=select distinct-args" | FileCheck %s

#start = affine_set<(j) : (j mod 8 == 0)>

// CHECK-LABEL: @merged_store_has_the_lesser
// CHECK-NOT:   memref.store
// CHECK:       memref.store {{.*}} {alignment = 4 : i64}
// CHECK-NOT:   memref.store
func.func @merged_store_has_the_lesser(%y: memref<64xf32>, %p: f32, %q: f32) {
  affine.for %j = 0 to 64 {
    affine.if #start(%j) {
      memref.store %p, %y[%j] {alignment = 32} : memref<64xf32>
    } else {
      memref.store %q, %y[%j] {alignment = 4} : memref<64xf32>
    }
  }
  return
}

// CHECK-LABEL: @merged_store_drops_a_promise_of_one_side
// CHECK-NOT:   {{alignment = 32|nontemporal}}
// CHECK:       return
func.func @merged_store_drops_a_promise_of_one_side(%y: memref<64xf32>, %p: f32, %q: f32) {
  affine.for %j = 0 to 64 {
    affine.if affine_set<(j) : (j mod 8 - 1 >= 0)>(%j) {
      memref.store %q, %y[%j] : memref<64xf32>
    } else {
      memref.store %p, %y[%j] {alignment = 32, nontemporal = true} : memref<64xf32>
    }
  }
  return
}

// With no alignment, the load of the old value would assume 32 bytes.
// CHECK-LABEL: @added_load_has_that_of_its_store
// CHECK:       memref.load {{.*}} {alignment = 4 : i64}
// CHECK:       memref.store {{.*}} {alignment = 4 : i64}
func.func @added_load_has_that_of_its_store(%y: memref<6xvector<8xf32>>, %v: vector<8xf32>) {
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 3 {
      affine.if #start(%j) {
        memref.store %v, %y[%i] {alignment = 4} : memref<6xvector<8xf32>>
      }
    }
  }
  return
}

// CHECK-LABEL: @speculated_load_loses_what_its_guard_gave
// CHECK-NOT:   {{scf.if|alignment = 32}}
// CHECK:       return
func.func @speculated_load_loses_what_its_guard_gave(%x: memref<64xf32>, %y: memref<64xf32>) {
  affine.for %j = 0 to 64 {
    %plain = memref.load %x[%j] : memref<64xf32>
    %v = affine.if #start(%j) -> f32 {
      %aligned = memref.load %x[%j] {alignment = 32} : memref<64xf32>
      %twice = arith.addf %aligned, %plain : f32
      affine.yield %twice : f32
    } else {
      affine.yield %plain : f32
    }
    affine.store %v, %y[%j] : memref<64xf32>
  }
  return
}
