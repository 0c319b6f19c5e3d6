// A memory space that we do not know may be a stream. Its accesses run once, in order.

// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args" | FileCheck %s
// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args guards=relaxed" | FileCheck %s
// RUN: polyperfect-opt %s --affine-loop-perfection="strict distinct-args schedule=isl" 2> /dev/null | FileCheck %s
// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args guard-op=select" 2> /dev/null | FileCheck %s
// RUN: polyperfect-opt %s --perfect-for-cgra=distinct-args 2> /dev/null | FileCheck %s

!fifo = memref<1xi32, "stream:4">

// CHECK-LABEL: @read
// CHECK:       {{affine|scf}}.if
// CHECK-NEXT:    load %arg0
// CHECK-NOT:   load %arg0
func.func @read(%in: !fifo, %A: memref<4x4xi32>) {
  affine.for %i = 0 to 4 {
    %a = affine.load %in[0] : !fifo
    affine.for %j = 0 to 4 {
      affine.store %a, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

// To write the same value again is not harmless.
// CHECK-LABEL: @write
// CHECK-NOT:   load %arg0
// CHECK:       {{affine|scf}}.if
// CHECK-NEXT:    store %arg2, %arg0
// CHECK-NOT:   {{load|store}} {{.*}}%arg0
func.func @write(%out: !fifo, %log: !fifo, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %v, %log[0] : !fifo
    }
    affine.store %v, %out[0] : !fifo
  }
  return
}

// Two reads are two values, and a read does not see the last write.
// CHECK-LABEL:   @pairs
// CHECK-COUNT-2: load %arg0
// CHECK:         store {{.*}}, %arg1
// CHECK:         load %arg1
func.func @pairs(%in: !fifo, %loop: !fifo, %A: memref<4x4xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %a = affine.load %in[0] : !fifo
      %b = affine.load %in[0] : !fifo
      %c = arith.subi %a, %b : i32
      affine.store %c, %loop[0] : !fifo
      %d = affine.load %loop[0] : !fifo
      affine.store %d, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

// A read takes its value from the stream even if nothing uses it.
// CHECK-LABEL: @skip
// CHECK:       {{affine|scf}}.if
// CHECK-NEXT:    load %arg0
func.func @skip(%in: !fifo, %A: memref<4x4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    %header = affine.load %in[0] : !fifo
    affine.for %j = 0 to 4 {
      affine.store %v, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}
