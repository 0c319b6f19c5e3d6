// DEFINE: %{options} =
// DEFINE: %{perfect} = polyperfect-opt %s --affine-loop-perfection="distinct-args %{options}" 2>&1

// Nothing that is free to choose takes an array of n by n for data of size n.
// RUN: %{perfect} | FileCheck %s --check-prefix=CHOSEN
// REDEFINE: %{options} = schedule=pipeline
// RUN: %{perfect} | FileCheck %s --check-prefix=CHOSEN
// CHOSEN-NOT: outgrows
// CHOSEN-NOT: memref<?x?xf32>

// REDEFINE: %{options} = siblings=distribute
// RUN: %{perfect} | FileCheck %s --check-prefix=ASKED
// ASKED: warning: scratch memory outgrows the data: no buffer of the nest is known to grow with the symbols as fast as it does
// ASKED-DAG: memref.alloc({{.*}}) {{.*}}: memref<?x?xf32>
// ASKED-DAG: memref.alloc() {{.*}}: memref<100xf32>

// REDEFINE: %{options} = siblings=distribute max-scratch-bytes=400
// RUN: %{perfect} | FileCheck %s --check-prefix=ASKED
// REDEFINE: %{options} = siblings=distribute max-scratch-bytes=399
// RUN: %{perfect} | FileCheck %s --check-prefix=LIMITED
// LIMITED-LABEL: func.func @rows
// LIMITED-NOT:     memref.alloc

func.func @pairs(%x: memref<?xf32>, %y: memref<?xf32>, %n: index, %start: f32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %weight = affine.for %k = 0 to 4 iter_args(%w = %start) -> f32 {
        %a = affine.load %x[%i] : memref<?xf32>
        %b = affine.load %x[%j] : memref<?xf32>
        %next = math.fma %w, %a, %b : f32
        affine.yield %next : f32
      }
      affine.for %k = 0 to 2 {
        %old = affine.load %y[%i + %k] : memref<?xf32>
        %new = arith.addf %old, %weight : f32
        affine.store %new, %y[%i + %k] : memref<?xf32>
      }
    }
  }
  return
}

func.func @rows(%A: memref<100x8xf32>, %B: memref<100x8xf32>, %start: f32) {
  affine.for %i = 0 to 100 {
    %sum = affine.for %j = 0 to 8 iter_args(%s = %start) -> f32 {
      %a = affine.load %A[%i, %j] : memref<100x8xf32>
      %next = arith.addf %s, %a : f32
      affine.yield %next : f32
    }
    affine.for %j = 0 to 8 {
      affine.store %sum, %B[%i, %j] : memref<100x8xf32>
    }
  }
  return
}
