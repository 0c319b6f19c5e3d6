// Two nests use one local scalar. It is private in the second one even after the
// first is rewritten, so both keep the freedom that their exported dependences give.

// RUN: polyperfect-opt %s --affine-export-scops="file=%t.json distinct-args" -o /dev/null
// RUN: %python %S/edit_scops.py %t.json 'twice#1' \
// RUN:   'schedule={ S0[i] -> [0, i]; S1[i, j] -> [1, j, i]; S2[i] -> [2, i] }' > %t.new.json
// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args strict schedule=%t.new.json" -o %t.mlir
// RUN: %same-result --distinct-args %s %t.mlir

func.func @twice(%a: memref<6x6xi32>, %x: memref<6xi32>, %y: memref<6xi32>, %start: i32) {
  %cell = memref.alloca() : memref<i32>
  affine.for %i = 0 to 6 {
    affine.store %start, %cell[] : memref<i32>
    affine.for %j = 0 to 6 {
      %entry = affine.load %a[%i, %j] : memref<6x6xi32>
      %old = affine.load %cell[] : memref<i32>
      %new = arith.subi %entry, %old : i32
      affine.store %new, %cell[] : memref<i32>
    }
    %last = affine.load %cell[] : memref<i32>
    affine.store %last, %x[%i] : memref<6xi32>
  }
  affine.for %i = 0 to 6 {
    affine.store %start, %cell[] : memref<i32>
    affine.for %j = 0 to 6 {
      %entry = affine.load %a[%j, %i] : memref<6x6xi32>
      %old = affine.load %cell[] : memref<i32>
      %new = arith.subi %entry, %old : i32
      affine.store %new, %cell[] : memref<i32>
    }
    %last = affine.load %cell[] : memref<i32>
    affine.store %last, %y[%i] : memref<6xi32>
  }
  return
}
