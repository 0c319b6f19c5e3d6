// DEFINE: %{options} =
// DEFINE: %{prefix} =
// DEFINE: %{check} = polyperfect-opt %s --mlir-print-local-scope -o %t \
// DEFINE:     --affine-loop-perfection="strict distinct-args %{options}" \
// DEFINE:   && FileCheck %s --check-prefix=%{prefix} < %t \
// DEFINE:   && %same-result %s %t --distinct-args

// REDEFINE: %{options} = siblings=concatenate
// REDEFINE: %{prefix} = JOIN
// RUN: %{check}
// REDEFINE: %{options} = siblings=distribute
// REDEFINE: %{prefix} = APART
// RUN: %{check}
// REDEFINE: %{options} = siblings=fuse
// REDEFINE: %{prefix} = FUSE
// RUN: %{check}
// REDEFINE: %{options} = siblings=keep
// REDEFINE: %{prefix} = KEEP
// RUN: %{check}
// REDEFINE: %{options} = siblings=auto
// REDEFINE: %{prefix} = AUTO
// RUN: %{check}

// Without the promise the rows may be the same memory.
// RUN: polyperfect-opt %s --affine-loop-perfection=siblings=distribute | FileCheck %s --check-prefix=ALIAS
// ALIAS-LABEL: @shifted
// ALIAS:         affine.for %{{.*}} = 0 to 15

// JOIN-LABEL:  @shifted
// JOIN:          affine.for %[[J:.*]] = 0 to 15
// JOIN-NEXT:       affine.if affine_set<(d0) : (-d0 + 7 >= 0)>(%[[J]])
// JOIN:            } else {
// JOIN-NEXT:         affine.load %arg0[%{{.*}}, %[[J]] - 7]
// APART-LABEL: @shifted
// APART-COUNT-2: affine.for %{{.*}} = 0 to 4
// FUSE-LABEL:  @shifted
// FUSE-NEXT:     affine.for %{{.*}} = 0 to 4
// FUSE-NEXT:       affine.for %[[J:.*]] = 0 to 8
// FUSE-NOT:          affine.for
// FUSE:              affine.store %{{.*}}, %arg1[%{{.*}}, %[[J]] - 1]
// KEEP-LABEL:  @shifted
// KEEP-NOT:      affine.if
// KEEP:          return
func.func @shifted(%A: memref<4x8xi32>, %B: memref<4x8xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<4x8xi32>
      %b = arith.muli %a, %v : i32
      affine.store %b, %A[%i, %j] : memref<4x8xi32>
    }
    affine.for %j = 0 to 7 {
      %a = affine.load %A[%i, %j + 1] : memref<4x8xi32>
      affine.store %a, %B[%i, %j] : memref<4x8xi32>
    }
  }
  return
}

// The second loop feeds the first of the next round, in reverse.
// APART-LABEL: @cycle
// APART-NEXT:    affine.for
// APART-NEXT:      affine.for %{{.*}} = 0 to 16
// FUSE-LABEL:  @cycle
// FUSE-NEXT:     affine.for
// FUSE-NEXT:       affine.for %{{.*}} = 0 to 16
func.func @cycle(%x: memref<8xi32>, %y: memref<8xi32>, %n: index) {
  affine.for %t = 0 to %n {
    affine.for %i = 0 to 8 {
      %a = affine.load %x[%i] : memref<8xi32>
      %b = arith.addi %a, %a : i32
      affine.store %b, %y[%i] : memref<8xi32>
    }
    affine.for %i = 0 to 8 {
      %a = affine.load %y[7 - %i] : memref<8xi32>
      affine.store %a, %x[%i] : memref<8xi32>
    }
  }
  return
}

// Only the sum joins the loops, so it becomes an array.
// APART-LABEL: @expanded
// APART:         %[[SUMS:.*]] = memref.alloc(%{{.*}}) {{.*}}: memref<?xi32>
// APART:         affine.store %{{.*}}, %[[SUMS]]
// APART:         memref.dealloc %[[SUMS]]
func.func @expanded(%A: memref<16x8xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n step 2 {
    %sum = affine.for %j = 0 to 8 iter_args(%s = %v) -> i32 {
      %a = affine.load %A[%i, %j] : memref<16x8xi32>
      %t = arith.addi %s, %a : i32
      affine.yield %t : i32
    }
    affine.for %j = 0 to 8 {
      affine.store %sum, %A[%i, %j] : memref<16x8xi32>
    }
  }
  return
}

// The same for a scalar in memory, unless it is read after the nest.
// APART-LABEL: @expanded_cell
// APART:         memref.alloc() {{.*}}: memref<4xi32>
// APART-LABEL: @live_cell
// APART-NOT:     memref.alloc()
// APART:         return
func.func @expanded_cell(%A: memref<4x8xi32>, %v: i32) {
  %cell = memref.alloca() : memref<i32>
  affine.for %i = 0 to 4 {
    affine.store %v, %cell[] : memref<i32>
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<4x8xi32>
      %s = affine.load %cell[] : memref<i32>
      %t = arith.addi %s, %a : i32
      affine.store %t, %cell[] : memref<i32>
    }
    affine.for %j = 0 to 8 {
      %s = affine.load %cell[] : memref<i32>
      affine.store %s, %A[%i, %j] : memref<4x8xi32>
    }
  }
  return
}

func.func @live_cell(%A: memref<4x8xi32>, %v: i32) -> i32 {
  %cell = memref.alloca() : memref<i32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<4x8xi32>
      affine.store %a, %cell[] : memref<i32>
    }
    affine.for %j = 0 to 7 {
      %s = affine.load %cell[] : memref<i32>
      affine.store %s, %A[%i, %j] : memref<4x8xi32>
    }
  }
  %last = affine.load %cell[] : memref<i32>
  return %last : i32
}

// Through the view, the second loop writes the row that the first reads next.
// APART-LABEL: @through_a_view
// APART:         affine.for %{{.*}} = 0 to 16
// APART-LABEL: @through_a_reshape
// APART-COUNT-2: affine.for %{{.*}} = 0 to 4
func.func @through_a_view(%A: memref<5x8xi32>, %x: memref<8xi32>, %v: i32) {
  %below = memref.subview %A[1, 0] [4, 8] [1, 1]
      : memref<5x8xi32> to memref<4x8xi32, strided<[8, 1], offset: 8>>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<5x8xi32>
      affine.store %a, %x[%j] : memref<8xi32>
    }
    affine.for %j = 0 to 8 {
      %a = affine.load %x[%j] : memref<8xi32>
      affine.store %a, %below[%i, %j] : memref<4x8xi32, strided<[8, 1], offset: 8>>
    }
  }
  return
}

func.func @through_a_reshape(%A: memref<4x8xi32>, %v: i32) {
  %flat = memref.collapse_shape %A [[0, 1]] : memref<4x8xi32> into memref<32xi32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      affine.store %v, %flat[%i * 8 + %j] : memref<32xi32>
    }
    affine.for %j = 0 to 7 {
      %a = affine.load %A[%i, %j + 1] : memref<4x8xi32>
      %b = arith.addi %a, %v : i32
      affine.store %b, %A[%i, %j] : memref<4x8xi32>
    }
  }
  return
}

// Sharing one hull, the shallow loop would make the large body run more often.
// AUTO-LABEL: @unequal
// AUTO-NOT:     affine.if
// AUTO:         return
// KEEP-LABEL: @unequal
// KEEP-NEXT:    affine.for
// KEEP-NEXT:      affine.for
// KEEP-NEXT:        affine.store
func.func @unequal(%A: memref<16x16xi32>, %B: memref<16x16xi32>, %n: index, %m: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) step 3 {
      affine.store %v, %A[%i, %j] : memref<16x16xi32>
    }
    affine.for %k = 0 to %m {
      affine.for %j = affine_map<(d0) -> (d0)>(%k) to %n {
        %a = affine.load %A[%i, %j] : memref<16x16xi32>
        %b = affine.load %B[%k, %j] : memref<16x16xi32>
        %c = arith.addi %a, %b : i32
        affine.store %c, %A[%i, %j] : memref<16x16xi32>
      }
    }
  }
  return
}
