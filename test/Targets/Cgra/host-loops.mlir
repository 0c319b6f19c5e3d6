// Outer loops stay on the host where that is faster. Sizes of 0 and less run too.
// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args strict schedule=original report=%t.json" -o %t 2> %t.said
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=point < %t.said
// RUN: grep '"decision": "outlined"' %t.json | count 6
// RUN: %same-result %s %t --distinct-args

// The kernels state what they need of their arguments, and a second run leaves the host alone.
// RUN: polyperfect-opt %t --check-cgra-contract=strict -o /dev/null
// RUN: polyperfect-opt %t --perfect-for-cgra="distinct-args strict" | grep -c -e func.func -e scf.for > %t.again
// RUN: grep -c -e func.func -e scf.for %t | diff - %t.again

// The search solves by columns, whose iterations are independent.
// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args strict validate" -o %t.searched 2> /dev/null
// RUN: FileCheck %s --check-prefix=SEARCHED < %t.searched
// RUN: %same-result %s %t.searched --distinct-args
// SEARCHED:     func.func private @solve_kernel1
// SEARCHED-NOT:   iter_args
// SEARCHED:     func.func @solve

// RUN: polyperfect-opt %s --perfect-for-cgra=strict -o %t.overlap 2> /dev/null
// RUN: polyperfect-opt %t.overlap --check-cgra-contract=strict -o /dev/null
// RUN: %same-result %s %t.overlap

// RUN: polyperfect-opt %s --perfect-for-cgra="distinct-args strict schedule=original scope=function" -o %t.joint 2> /dev/null
// RUN: %same-result %s %t.joint --distinct-args

// RUN: polyperfect-opt %s --perfect-for-cgra="schedule=original host-loops=none" 2> /dev/null | not grep call
// RUN: polyperfect-opt %s --pass-pipeline='builtin.module(func.func(perfect-for-cgra{schedule=original}))' 2> /dev/null | not grep call

// The host loads the sum before a row that is not empty, and stores it after.
// CHECK:      func.func private @solve_kernel1(%[[END:.*]]: index, %[[FIRST:.*]]: i32, {{.*}} {llvm.noalias}{{.*}}) -> i32
// CHECK-NEXT:   affine.for %{{.*}} = 0 to %[[END]] iter_args(%{{.*}} = %[[FIRST]])
// CHECK-NOT:      {{store|scf.if}}
// CHECK:      func.func @solve({{.*}} attributes {accelerator = "host"}
// CHECK:        scf.for
// CHECK:          scf.if
// CHECK-NEXT:       memref.load
// CHECK-NEXT:       %[[LAST:.*]] = func.call @solve_kernel1
// CHECK-NEXT:       memref.store %[[LAST]]
func.func @solve(%T: memref<40x40xi32>, %x: memref<40xi32>, %n: index) {
  // REMARK: :[[@LINE+1]]:3: remark: outer loops left on the host: with 1 kernel the nest takes {{[0-9]+}} cycles, and with host-loops=none
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %t = affine.load %T[%i, %j] : memref<40x40xi32>
      %known = affine.load %x[%j] : memref<40xi32>
      %old = affine.load %x[%i] : memref<40xi32>
      %term = arith.muli %t, %known : i32
      %new = arith.subi %old, %term : i32
      affine.store %new, %x[%i] : memref<40xi32>
    }
    %sum = affine.load %x[%i] : memref<40xi32>
    %square = arith.muli %sum, %sum : i32
    affine.store %square, %x[%i] : memref<40xi32>
  }
  return
}

// The name that the kernel above would have had.
func.func private @solve_kernel0()

// The loop may store the cell that it holds, so the register watches the store.
// CHECK-LABEL: func.func private @paths_kernel0
// CHECK:         iter_args(%[[HELD:[a-z0-9]+]] =
// CHECK-NOT:       scf.if
// CHECK:           arith.select %{{.*}}, %{{.*}}, %[[HELD]]
func.func @paths(%D: memref<40x40xi32>) {
  affine.for %k = 0 to 40 {
    affine.for %i = 0 to 40 {
      affine.for %j = 0 to 40 {
        %direct = affine.load %D[%i, %j] : memref<40x40xi32>
        %first = affine.load %D[%i, %k] : memref<40x40xi32>
        %second = affine.load %D[%k, %j] : memref<40x40xi32>
        %via = arith.addi %first, %second : i32
        %best = arith.minsi %direct, %via : i32
        affine.store %best, %D[%i, %j] : memref<40x40xi32>
      }
    }
  }
  return
}

// Bounds that come from memory, and a value that the host carries.
// CHECK-LABEL: func.func private @ragged_kernel0
// CHECK-LABEL: func.func @ragged
// CHECK:         scf.for {{.*}} iter_args
// CHECK:           memref.load
// CHECK:           call @ragged_kernel0
func.func @ragged(%lengths: memref<8xi32>, %data: memref<8x64xi32>, %out: memref<8xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c8 step %c1 iter_args(%before = %zero) -> i32 {
    %length = memref.load %lengths[%i] : memref<8xi32>
    %end = arith.index_cast %length : i32 to index
    %after = scf.for %j = %c0 to %end step %c1 iter_args(%sum = %before) -> i32 {
      %d = memref.load %data[%i, %j] : memref<8x64xi32>
      %next = arith.addi %sum, %d : i32
      scf.yield %next : i32
    }
    memref.store %after, %out[%i] : memref<8xi32>
    scf.yield %after : i32
  }
  return %total : i32
}

// These two may overlap, whatever is promised of the arguments.
// CHECK-LABEL: func.func private @either_kernel0
// CHECK-NOT:     llvm.noalias
// CHECK:       func.func @either
func.func @either(%A: memref<41xi32>, %B: memref<41xi32>, %first: i1) {
  %source = arith.select %first, %A, %B : memref<41xi32>
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %a = affine.load %source[%j + 1] : memref<41xi32>
      %b = arith.muli %a, %a : i32
      affine.store %b, %A[%j] : memref<41xi32>
    }
  }
  return
}

// A test around a nest is made once.
// CHECK-LABEL: func.func @sometimes
// CHECK-NOT:     scf.for
// CHECK:         scf.if
// CHECK-NEXT:      call @sometimes_kernel0
func.func @sometimes(%A: memref<8x8xi32>, %wanted: i1, %v: i32) {
  scf.if %wanted {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 8 {
        affine.store %v, %A[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: func.func @whole(
// CHECK-NOT:     {{accelerator|call}}
// CHECK:         return
func.func @whole(%A: memref<8x8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %v, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// The host loads the two cells before the first, so the loop has no branch.
// CHECK-LABEL: func.func private @feedback_kernel0
// CHECK:         iter_args(%[[ONE:[a-z0-9]+]] = %{{.*}}, %[[TWO:[a-z0-9]+]] =
// CHECK-NOT:       scf.if
// CHECK:       func.func @feedback
// CHECK-COUNT-2: load
// CHECK-NEXT:    call @feedback_kernel0
func.func @feedback(%y: memref<64xi32>, %n: index) {
  // REMARK: :[[@LINE+1]]:3: remark: statements left on the host
  affine.for %i = 2 to %n {
    %two = affine.load %y[%i - 2] : memref<64xi32>
    %one = affine.load %y[%i - 1] : memref<64xi32>
    %product = arith.muli %one, %two : i32
    %next = arith.subi %product, %two : i32
    affine.store %next, %y[%i] : memref<64xi32>
  }
  return
}
