// RUN: polyperfect-opt %s --affine-loop-perfection="distinct-args schedule=isl tile-sizes=4" --verify-diagnostics -o %t
// RUN: %same-result %s %t --distinct-args

func.func @in_a_map(%A: memref<4096xi32>, %n: index, %m: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.for %k = 0 to 3 {
        %v = affine.load %A[(%i * symbol(%m) + %j) * 3 + %k] : memref<4096xi32>
        %w = arith.addi %v, %v : i32
        affine.store %w, %A[(%i * symbol(%m) + %j) * 3 + %k] : memref<4096xi32>
      }
    }
  }
  return
}

// The sums may wrap, but only in a run that is too long.
func.func @next_row(%A: memref<256xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %row = arith.muli %i, %n : index
    scf.for %j = %c0 to %i step %c1 {
      %here = arith.addi %row, %j : index
      %below = arith.addi %here, %n : index
      %v = memref.load %A[%here] : memref<256xi32>
      memref.store %v, %A[%below] : memref<256xi32>
    }
  }
  return
}

func.func @as_c_writes_it(%A: memref<4096xi32>, %n: i32, %m: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    scf.for %j = %c0 to %m step %c1 : i32 {
      scf.for %k = %c0 to %n step %c1 : i32 {
        %plane = arith.muli %i, %m overflow<nsw> : i32
        %row = arith.addi %plane, %j overflow<nsw> : i32
        %start = arith.muli %row, %n overflow<nsw> : i32
        %sum = arith.addi %start, %k overflow<nsw> : i32
        %at = arith.index_cast %sum : i32 to index
        memref.store %j, %A[%at] : memref<4096xi32>
      }
    }
  }
  return
}

// A column may reach into the next row.
func.func @too_long(%A: memref<256xi32>, %n: index, %m: index, %v: i32) {
  // expected-remark @below {{nest not tiled}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %m {
      %old = affine.load %A[%i * symbol(%n) + %j] : memref<256xi32>
      %new = arith.subi %v, %old : i32
      affine.store %new, %A[%i * symbol(%n) + %j] : memref<256xi32>
    }
  }
  return
}

// With n = 2^62, the rows 0 and 4 are one.
func.func @may_wrap(%A: memref<256xindex>, %n: index) {
  // expected-remark @below {{nest not tiled}}
  affine.for %i = 0 to 9 step 4 {
    affine.for %j = 0 to min affine_map<()[n] -> (n, 8)>()[%n] {
      %row = arith.muli %i, %n : index
      %at = arith.addi %row, %j : index
      memref.store %i, %A[%at] : memref<256xindex>
    }
  }
  return
}

// The bound n - 1 wraps only where its loop would never end.
func.func @stencil(%A: memref<256xi32>, %n: index) {
  %c1 = arith.constant 1 : index
  %end = arith.subi %n, %c1 : index
  scf.for %i = %c1 to %end step %c1 {
    scf.for %j = %c1 to %end step %c1 {
      %row = arith.muli %i, %n : index
      %here = arith.addi %row, %j : index
      %right = arith.addi %here, %c1 : index
      %above = arith.subi %here, %n : index
      %a = memref.load %A[%right] : memref<256xi32>
      %b = memref.load %A[%above] : memref<256xi32>
      %d = arith.subi %a, %b : i32
      memref.store %d, %A[%here] : memref<256xi32>
    }
  }
  return
}
