// RUN: polyperfect-opt %s --affine-loop-perfection --verify-diagnostics -o /dev/null
// RUN: not polyperfect-opt %s --affine-loop-perfection=strict 2>&1 | FileCheck %s
// CHECK-COUNT-4: error: nest left imperfect

func.func @on_tensors(%A: tensor<4x4xf32>, %zero: f32) -> tensor<4x4xf32> {
  // expected-remark @below {{'linalg.fill' (and 1 more in this function) are implicit; first run --one-shot-bufferize}}
  %C = linalg.fill ins(%zero : f32) outs(%A : tensor<4x4xf32>) -> tensor<4x4xf32>
  %D = linalg.matmul ins(%A, %A : tensor<4x4xf32>, tensor<4x4xf32>) outs(%C : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %D : tensor<4x4xf32>
}

// One in a nest is a statement of it.
func.func @on_buffers(%x: memref<4xf32>, %zero: f32) {
  linalg.fill {polyperfect.skip} ins(%zero : f32) outs(%x : memref<4xf32>)
  affine.for %i = 0 to 4 {
    linalg.fill ins(%zero : f32) outs(%x : memref<4xf32>)
  }
  // expected-remark @below {{'linalg.fill' are implicit; first run --convert-linalg-to-affine-loops}}
  linalg.fill ins(%zero : f32) outs(%x : memref<4xf32>)
  return
}

func.func @branches(%again: i1) {
  cf.br ^loop
^loop:
  // expected-remark @below {{first run --lift-cf-to-scf}}
  cf.cond_br %again, ^loop, ^end
^end:
  return
}

func.func @no_cycle(%first: i1) {
  cf.cond_br %first, ^then, ^end
^then:
  cf.br ^end
^end:
  return
}

llvm.func @lowered(%again: i1) {
  llvm.br ^loop
^loop:
  // expected-remark @below {{'llvm.cond_br' is in a loop that is made of branches; --lift-cf-to-scf takes only those of cf}}
  llvm.cond_br %again, ^loop, ^end
^end:
  llvm.return
}
