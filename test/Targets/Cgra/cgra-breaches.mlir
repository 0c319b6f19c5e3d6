// RUN: polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args guard-op=affine carry=iter-args bounds=keep" -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: %same-result %s %t --distinct-args

// With `strict`, a breach is an error and the IR stays as it was.
// RUN: not polyperfect-opt %s --perfect-for-cgra="host-loops=none distinct-args strict" --mlir-print-ir-after-failure 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT
// STRICT: error: CGRA contract, point 1
// STRICT: IR Dump After
// STRICT: affine.for %{{.*}} = 0 to #map

func.func private @take(memref<i32>)

func.func @inside_another_loop(%x: memref<8xi32>, %v: i32) {
  affine.parallel (%t) = (0) to (2) {
    // CHECK: :[[#@LINE+1]]:5: warning: CGRA contract, point 1: the nest stands inside 'affine.parallel'
    affine.for %j = 0 to 4 {
      affine.store %v, %x[%t * 4 + %j] : memref<8xi32>
    }
  }
  return
}

func.func @triangle(%A: memref<8x8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    // CHECK: :[[#@LINE+1]]:5: warning: CGRA contract, point 2: a bound varies in the nest
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

func.func @total(%v: i32) -> i32 {
  // CHECK: :[[#@LINE+1]]:8: warning: CGRA contract, point 3: a loop other than the innermost has iter_args
  %r = affine.for %i = 0 to 8 iter_args(%outer = %v) -> i32 {
    // CHECK: :[[#@LINE+1]]:12: warning: CGRA contract, point 3: the result depends
    %row = affine.for %j = 0 to 8 iter_args(%sum = %outer) -> i32 {
      %next = arith.addi %sum, %v : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %r : i32
}

func.func @scratch_escapes(%v: i32) {
  // CHECK: :[[#@LINE+1]]:11: warning: CGRA contract, point 4: this scratch has rank 0
  %cell = memref.alloca() : memref<i32>
  affine.for %j = 0 to 4 {
    affine.store %v, %cell[] : memref<i32>
    // CHECK: :[[#@LINE+1]]:5: warning: CGRA contract, point 5: 'func.call' touches a memref
    func.call @take(%cell) : (memref<i32>) -> ()
  }
  return
}

func.func private @tick()

// With a call in it, the iteration cannot be split.
func.func @reload(%x: memref<8xi32>, %y: memref<8xi32>, %v: i32) {
  // CHECK: :[[#@LINE+1]]:3: warning: padding makes
  affine.for %j = 0 to 8 {
    affine.store %v, %x[%j] : memref<8xi32>
    // CHECK: :[[#@LINE+2]]:10: warning: CGRA contract, point 7: this load may read a cell
    // CHECK: :[[#@LINE-2]]:5: note: stored here
    %a = affine.load %x[3] : memref<8xi32>
    affine.store %a, %y[%j] : memref<8xi32>
    // CHECK: :[[#@LINE+1]]:5: warning: CGRA contract, point 10
    func.call @tick() : () -> ()
  }
  return
}

// A nest that is skipped is neither changed nor checked.
func.func @skipped(%A: memref<8x8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %v, %A[%i, %j] : memref<8x8xi32>
    }
  } {polyperfect.skip}
  return
}
