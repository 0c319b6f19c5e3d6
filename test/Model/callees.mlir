// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args tile-sizes=4" --verify-diagnostics -o %t
// RUN: %same-result %s %t --distinct-args

// On a function, the pass may not read its siblings.
// RUN: polyperfect-opt %s --pass-pipeline="builtin.module(func.func(affine-loop-perfection{distinct-args tile-sizes=4}))" \
// RUN:   2>&1 | FileCheck %s
// CHECK-COUNT-4: nest not tiled

// So a scop that takes the calls for opaque still applies to the module.
// RUN: polyperfect-opt %s --pass-pipeline="builtin.module(func.func(affine-export-scops{file=%t.json}))" -o /dev/null
// RUN: polyperfect-opt %s --affine-loop-perfection=schedule=%t.json -o /dev/null
// RUN: polyperfect-opt %s --affine-export-scops=file=%t.json -o /dev/null
// RUN: FileCheck %s --check-prefix=SCOP < %t.json
// SCOP: "value": "@table"

memref.global "private" constant @table : memref<4xi32> = dense<[3, 1, 4, 1]>

func.func private @cell(%A: memref<16x16xi32>, %i: index, %j: index, %to: index) {
  %table = memref.get_global @table : memref<4xi32>
  %t = memref.alloca() : memref<i32>
  %w = affine.load %table[symbol(%j) mod 4] : memref<4xi32>
  affine.store %w, %t[] : memref<i32>
  %v = affine.load %A[symbol(%i), symbol(%j)] : memref<16x16xi32>
  %u = affine.load %t[] : memref<i32>
  %d = arith.subi %u, %v : i32
  affine.store %d, %A[symbol(%i) + 1, symbol(%to)] : memref<16x16xi32>
  return
}

func.func private @left(%A: memref<16x16xi32>, %i: index, %j: index) {
  %c1 = arith.constant 1 : index
  %to = arith.subi %j, %c1 : index
  func.call @cell(%A, %i, %j, %to) : (memref<16x16xi32>, index, index, index) -> ()
  return
}

func.func private @again(%A: memref<16x16xi32>, %i: index, %j: index, %more: i1) {
  %no = arith.constant false
  scf.if %more {
    func.call @again(%A, %j, %i, %no) : (memref<16x16xi32>, index, index, i1) -> ()
  }
  func.call @cell(%A, %i, %j, %j) : (memref<16x16xi32>, index, index, index) -> ()
  return
}

func.func private @log(index)
func.func private @logs(%i: index) {
  func.call @log(%i) : (index) -> ()
  return
}

func.func @downwards(%A: memref<16x16xi32> {llvm.noalias}) {
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 9 {
      func.call @cell(%A, %i, %j, %j) : (memref<16x16xi32>, index, index, index) -> ()
    }
  }
  return
}

// Each call has its own operands: the second one makes a dependence (1, -1).
func.func @two_calls(%A: memref<16x16xi32> {llvm.noalias}) {
  // expected-remark @below {{nest not tiled}}
  affine.for %i = 0 to 9 {
    affine.for %j = 1 to 9 {
      func.call @cell(%A, %i, %j, %j) : (memref<16x16xi32>, index, index, index) -> ()
      func.call @left(%A, %i, %j) : (memref<16x16xi32>, index, index) -> ()
    }
  }
  return
}

func.func @recursive(%A: memref<16x16xi32> {llvm.noalias}) {
  %yes = arith.constant true
  // expected-remark @below {{nest not tiled}}
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 9 {
      func.call @again(%A, %i, %j, %yes) : (memref<16x16xi32>, index, index, i1) -> ()
    }
  }
  return
}

func.func @external() {
  // expected-remark @below {{nest not tiled}}
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 9 {
      func.call @logs(%j) : (index) -> ()
    }
  }
  return
}
