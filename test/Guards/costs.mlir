// DEFINE: %{opt} = polyperfect-opt %s --mlir-print-local-scope --affine-loop-perfection
// RUN: %{opt}='siblings=concatenate' | FileCheck %s --check-prefixes=CHECK,TEXT
// RUN: %{opt}='siblings=concatenate guard-cost=area validate report=%t.json' -o %t.area.mlir
// RUN: FileCheck %s --check-prefixes=CHECK,AREA < %t.area.mlir
// RUN: %same-result %s %t.area.mlir
// RUN: %{opt}='siblings=concatenate guard-cost=executions' -o %t.runs.mlir
// RUN: FileCheck %s --check-prefixes=CHECK,RUNS < %t.runs.mlir
// RUN: %same-result %s %t.runs.mlir
// RUN: %{opt}='siblings=concatenate target=hls' | diff - %t.area.mlir
// RUN: %{opt}='siblings=concatenate target=hls guard-cost=constraints' | FileCheck %s --check-prefixes=CHECK,TEXT

// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// REPORT:      "guard_constraints": 3,
// REPORT-NEXT: "guard_area": 3,
// REPORT-NEXT: "guard_executions": 768,
// REPORT:      "tests_proved_least": null

// The answers that a search for area gave are used as they are.
// RUN: %{opt}='siblings=concatenate guard-cost=area export-guards=%t.guards.json' -o /dev/null
// RUN: %{opt}='siblings=concatenate guard-cost=area guards=%t.guards.json' 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AREA

// RUN: not %{opt}='flatten guard-cost=area' 2>&1 | FileCheck %s --check-prefix=FLAT
// FLAT: error: option 'flatten' contradicts guard-cost=area

// One sum is the shortest test for the first point of a box, but not the smallest.
// CHECK-LABEL: func @corner
// TEXT:          (-d0 - d1 - d2 >= 0)
// RUNS:          (-d0 - d1 - d2 >= 0)
// AREA:          (d{{.}} == 0, d{{.}} == 0, d{{.}} == 0)
func.func @corner(%A: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.for %k = 0 to 4 {
        affine.for %l = 0 to 4 {
          %a = affine.load %A[%l] : memref<4xi32>
          %b = arith.addi %a, %x : i32
          affine.store %b, %A[%k] : memref<4xi32>
        }
      }
    }
  }
  return
}

// The last sibling has most iterations, so they should take one test, not two.
// CHECK-LABEL: func @lopsided
// TEXT:          affine.if {{.*}}(-d0 + 1 >= 0)
// RUNS:          affine.if {{.*}}(-d0 + 3 >= 0)
// RUNS-NEXT:       affine.if {{.*}}(-d0 + 1 >= 0)
func.func @lopsided(%A: memref<32xi32>, %x: i32, %y: i32, %z: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 2 {
      affine.store %x, %A[%i + %j] : memref<32xi32>
    }
    affine.for %j = 0 to 2 {
      affine.store %y, %A[%i * 2 + %j] : memref<32xi32>
    }
    affine.for %j = 0 to 20 {
      affine.store %z, %A[%i + %j + 3] : memref<32xi32>
    }
  }
  return
}
