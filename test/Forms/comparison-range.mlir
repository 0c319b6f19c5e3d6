// A constraint becomes a comparison of two sums only if each of them fits in an
// index. Otherwise it is computed whole, as affine.if does.
// MLIR 19 spells a data layout differently.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection=guard-op=scf --mlir-print-local-scope \
// RUN:   --split-input-file | FileCheck %s

// CHECK-LABEL: @large_offsets
// CHECK:       %[[WHOLE:.*]] = affine.apply {{.*}}-d0 - d1 - d2 + s0 * 3
// CHECK-NEXT:  %[[ZERO:.*]] = arith.constant 0
// CHECK-NEXT:  arith.cmpi sge, %[[WHOLE]], %[[ZERO]]
#end = affine_map<()[n] -> (n + 2)>
func.func @large_offsets(%y: memref<i32>, %n: index, %v: i32) {
  affine.for %i = %n to #end()[%n] {
    affine.for %j = %n to #end()[%n] {
      affine.for %k = %n to #end()[%n] {
        affine.if affine_set<(i, j, k)[n] : (-i - j - k + 3 * n >= 0)>(%i, %j, %k)[%n] {
          affine.store %v, %y[] : memref<i32>
        }
      }
    }
  }
  return
}

// -----

// CHECK-LABEL: @small_sums
// CHECK:       %[[SUM:.*]] = affine.apply {{.*}}(d0 + d1)
// CHECK-NEXT:  arith.cmpi sle, %[[SUM]], %arg1
func.func @small_sums(%y: memref<i32>, %n: index, %v: i32) {
  affine.for %i = 0 to 20000 {
    affine.for %j = 0 to 20000 {
      affine.if affine_set<(i, j)[n] : (n - i - j >= 0)>(%i, %j)[%n] {
        affine.store %v, %y[] : memref<i32>
      }
    }
  }
  return
}

// -----

// CHECK-LABEL: @narrow_index
// CHECK:       %[[WHOLE:.*]] = affine.apply {{.*}}-d0 + s0 - d1
// CHECK:       arith.cmpi sge, %[[WHOLE]]
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16 : i32>} {
  func.func @narrow_index(%y: memref<i32>, %n: index, %v: i32) {
    affine.for %i = 0 to 20000 {
      affine.for %j = 0 to 20000 {
        affine.if affine_set<(i, j)[n] : (n - i - j >= 0)>(%i, %j)[%n] {
          affine.store %v, %y[] : memref<i32>
        }
      }
    }
    return
  }
}
