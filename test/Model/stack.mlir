// No path of the output needs more stack than in the input, apart from a few scalars.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection 2> /dev/null | FileCheck %s
// RUN: polyperfect-opt %s --affine-loop-perfection=flatten -o /dev/null

// CHECK-LABEL: @small
// CHECK-NEXT:  memref.alloca() : memref<4xi32>
func.func @small(%n: index, %v: i32) {
  affine.for %i = 0 to %n {
    %row = memref.alloca() : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.store %v, %row[%j] : memref<4xi32>
    }
  }
  return
}

// The input allocates nothing if there is no row.
// CHECK-LABEL: @large
// CHECK-NEXT:  %[[ROW:.*]] = memref.alloc() {bufferization.manual_deallocation} : memref<512xi32>
// CHECK:       memref.dealloc %[[ROW]] {bufferization.manual_deallocation}
func.func @large(%n: index, %v: i32) {
  affine.for %i = 0 to %n {
    %row = memref.alloca() : memref<512xi32>
    affine.for %j = 0 to 512 {
      affine.store %v, %row[%j] : memref<512xi32>
    }
  }
  return
}

// The limit is on the sum.
// CHECK-LABEL: @several
// CHECK-DAG:   memref.alloca()
// CHECK-DAG:   memref.alloc()
// CHECK:       affine.for
func.func @several(%n: index, %v: i32) {
  affine.for %i = 0 to %n {
    %first = memref.alloca() : memref<24xi32>
    %second = memref.alloca() : memref<24xi32>
    affine.for %j = 0 to 24 {
      affine.store %v, %first[%j] : memref<24xi32>
      affine.store %v, %second[%j] : memref<24xi32>
    }
  }
  return
}

// The size of such a vector is not known.
// CHECK-LABEL: @scalable
// CHECK-NOT:   alloca
// CHECK:       affine.for
func.func @scalable(%n: index, %v: vector<[4]xf32>) {
  %one = llvm.mlir.constant(1 : i64) : i64
  affine.for %i = 0 to %n {
    %cell = llvm.alloca %one x vector<[4]xf32> : (i64) -> !llvm.ptr
    affine.for %j = 0 to 4 {
      llvm.store %v, %cell : vector<[4]xf32>, !llvm.ptr
    }
  }
  return
}

func.func private @show(memref<*xi32>)

// Lowering gives each such cast a descriptor on the stack.
// CHECK-LABEL: @unranked
// CHECK:       affine.if
// CHECK-NOT:   }
// CHECK:         memref.cast {{.*}} to memref<*xi32>
func.func @unranked(%x: memref<4xi32>, %y: memref<4xi32>, %flags: memref<4xi1>, %n: index) {
  affine.for %i = 0 to 4 {
    %flag = affine.load %flags[%i] : memref<4xi1>
    %chosen = arith.select %flag, %x, %y : memref<4xi32>
    %any = memref.cast %chosen : memref<4xi32> to memref<*xi32>
    affine.for %j = 0 to %n {
      func.call @show(%any) : (memref<*xi32>) -> ()
    }
  }
  return
}
