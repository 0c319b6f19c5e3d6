// DEFINE: %{opt} = polyperfect-opt %s --mlir-print-local-scope --affine-loop-perfection
// RUN: %{opt}='siblings=concatenate guards=minimal validate report=%t.json' -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %same-result %s %t.mlir

// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// REPORT:      "merge"
// REPORT:      "least_constraints": 1,
// REPORT-NEXT: "tests_proved_least": true,
// REPORT-NEXT: "searched_bodies": "all nestings of ifs
// REPORT:      "idle_iterations": 0

// Release 1.0.0 exported these ids for a wider hull, which they get again.
// RUN: %{opt}='siblings=concatenate guards=%S/Inputs/wide-hull.json' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STORED --implicit-check-not=warning
// STORED: min affine_map<(d0, d1) -> (d0 + 1, d1 + 1)>

#same = affine_map<(i) -> (i)>

// Only the epilogue needs one more iteration, and the two updates are one.
// CHECK-LABEL: func @copies
// CHECK:         min affine_map<(d0, d1) -> (d0, d1 + 1)>
// CHECK-NEXT:      affine.if
// CHECK:             arith.subi
// CHECK:           else
// CHECK-NOT:     {{affine.if|arith.subi}}
func.func @copies(%n: index, %M: memref<?x?xi32>) {
  affine.for %row = 0 to %n {
    affine.for %col = 0 to #same(%row) {
      affine.for %t = 0 to #same(%col) {
        %left = affine.load %M[%row, %t] : memref<?x?xi32>
        %old = affine.load %M[%row, %col] : memref<?x?xi32>
        %new = arith.subi %old, %left : i32
        affine.store %new, %M[%row, %col] : memref<?x?xi32>
      }
      %pivot = affine.load %M[%col, %col] : memref<?x?xi32>
      affine.store %pivot, %M[%row, %col] : memref<?x?xi32>
    }
    affine.for %col = #same(%row) to %n {
      affine.for %t = 0 to #same(%row) {
        %left = affine.load %M[%row, %t] : memref<?x?xi32>
        %old = affine.load %M[%row, %col] : memref<?x?xi32>
        %new = arith.subi %old, %left : i32
        affine.store %new, %M[%row, %col] : memref<?x?xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: func @swapped_operands
// CHECK:         min affine_map<(d0, d1) -> (d0, d1 + 1)>
// CHECK-COUNT-2: arith.subi
func.func @swapped_operands(%n: index, %M: memref<?x?xi32>) {
  affine.for %row = 0 to %n {
    affine.for %col = 0 to #same(%row) {
      affine.for %t = 0 to #same(%col) {
        %left = affine.load %M[%row, %t] : memref<?x?xi32>
        %old = affine.load %M[%row, %col] : memref<?x?xi32>
        %new = arith.subi %old, %left : i32
        affine.store %new, %M[%row, %col] : memref<?x?xi32>
      }
      %pivot = affine.load %M[%col, %col] : memref<?x?xi32>
      affine.store %pivot, %M[%row, %col] : memref<?x?xi32>
    }
    affine.for %col = #same(%row) to %n {
      affine.for %t = 0 to #same(%row) {
        %left = affine.load %M[%row, %t] : memref<?x?xi32>
        %old = affine.load %M[%row, %col] : memref<?x?xi32>
        %new = arith.subi %left, %old : i32
        affine.store %new, %M[%row, %col] : memref<?x?xi32>
      }
    }
  }
  return
}
