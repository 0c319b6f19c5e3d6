// What the CGRA pipeline cannot mend, or cannot tell, it says.
// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args schedule=original" -o /dev/null 2>&1 \
// RUN:   | FileCheck %s

// RUN: polyperfect-opt %S/cgra-hazards.mlir --perfect-for-cgra="host-loops=none distinct-args schedule=original max-operations=1" -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET
// RUN: %same-result %S/cgra-hazards.mlir %t --distinct-args
// BUDGET: point 8: the dependences through memory cannot be measured: isl spent its budget

// RUN: polyperfect-opt %s --pass-pipeline='builtin.module(func.func(affine-loop-unroll{unroll-factor=128}, perfect-for-cgra{distinct-args schedule=original}))' \
// RUN:   -o /dev/null 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: point 8: the dependences through memory cannot be measured: the body has more than 100 accesses

func.func @long(%x: memref<256xi32>, %v: i32) {
  affine.for %i = 0 to 256 {
    affine.store %v, %x[%i] : memref<256xi32>
  }
  return
}

func.func @many_branches(%A: memref<5x8xi32>, %p: i1, %q: i1, %v: i32) {
  // CHECK: :[[#@LINE+1]]:3: warning: CGRA contract, point 9: the body has 5 branches
  affine.for %i = 0 to 8 {
    scf.if %p {
      affine.store %v, %A[0, %i] : memref<5x8xi32>
    }
    scf.if %q {
      affine.store %v, %A[1, %i] : memref<5x8xi32>
    }
    scf.if %p {
      affine.store %v, %A[2, %i] : memref<5x8xi32>
    }
    scf.if %q {
      affine.store %v, %A[3, %i] : memref<5x8xi32>
    }
    scf.if %p {
      affine.store %v, %A[4, %i] : memref<5x8xi32>
    }
  }
  return
}

// No remedy knows the cells behind a pointer.
func.func @through_a_pointer(%cell: !llvm.ptr, %v: i32) {
  affine.for %i = 0 to 8 {
    // CHECK: :[[#@LINE+1]]:{{.*}} warning: CGRA contract, point 8: the order of 'llvm.load' cannot be kept
    %old = llvm.load %cell : !llvm.ptr -> i32
    %new = arith.addi %old, %v : i32
    llvm.store %new, %cell : i32, !llvm.ptr
  }
  return
}
