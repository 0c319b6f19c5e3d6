// A call passes the global that its callee also names. No promise covers that.
// RUN: polyperfect-opt %s --affine-loop-perfection -o %t
// RUN: %same-result %s %t
// RUN: polyperfect-opt %s --affine-loop-perfection=distinct-args -o %t
// RUN: %same-result %s %t --distinct-args

memref.global @weights : memref<4xi32> = dense<[1, 2, 3, 4]>

func.func private @scale(%y: memref<4xi32>, %unused: memref<4xi32>) {
  %weights = memref.get_global @weights : memref<4xi32>
  affine.for %i = 0 to 4 {
    %w = affine.load %weights[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      %twice = arith.addi %w, %w : i32
      affine.store %twice, %y[%j] : memref<4xi32>
    }
  }
  return
}

func.func @entry() {
  %weights = memref.get_global @weights : memref<4xi32>
  %own = memref.alloca() : memref<4xi32>
  call @scale(%weights, %own) : (memref<4xi32>, memref<4xi32>) -> ()
  return
}
