// A buffer that each iteration allocates and frees is proved to be as good as
// one outside the nest, unless that one is too small, or is never freed.

// RUN: polyperfect-opt %s --affine-loop-perfection=strict -o %t
// RUN: FileCheck %s --check-prefix=HOISTED < %t
// RUN: polyperfect-validate %s %t | FileCheck %s --check-prefix=PROVED
// RUN: sed 's/memref<6xf32>/memref<5xf32>/' %t | not polyperfect-validate %s - | FileCheck %s --check-prefix=SMALL
// RUN: sed '/memref.dealloc/d' %t | not polyperfect-validate %s - | FileCheck %s --check-prefix=LEAK

// HOISTED: memref.alloc
// HOISTED: affine.for
// PROVED: @mirror_rows: proved
// SMALL: @mirror_rows: refuted: only the transformed code accesses memory out of bounds
// LEAK: @mirror_rows: {{unknown|refuted}}
func.func @mirror_rows(%n: index, %A: memref<?x6xf32>) {
  affine.for %i = 0 to %n {
    %row = memref.alloc() : memref<6xf32>
    affine.for %j = 0 to 6 {
      %v = affine.load %A[%i, %j] : memref<?x6xf32>
      affine.store %v, %row[%j] : memref<6xf32>
    }
    affine.for %j = 0 to 6 {
      %v = affine.load %row[5 - %j] : memref<6xf32>
      affine.store %v, %A[%i, %j] : memref<?x6xf32>
    }
    memref.dealloc %row : memref<6xf32>
  }
  return
}
