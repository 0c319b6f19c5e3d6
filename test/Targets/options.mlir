// An option overrides a pipeline's default, and a loop's attribute overrides both.
// RUN: polyperfect-opt %s --perfect-for-tiling="%{fence} statements=sink guard-op=scf" | FileCheck %s

// One report covers all functions, wherever the pipeline is anchored.
// RUN: polyperfect-opt %s -o /dev/null \
// RUN:   --pass-pipeline='builtin.module(func.func(perfect-for-cgra{report=%t.json}))'
// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// REPORT: "first"
// REPORT: "second"

// The final output is validated.
// RUN: polyperfect-opt %s --perfect-for-tiling="%{fence} distinct-args validate" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PROVED --implicit-check-not=remark
// PROVED: func.func @first

// RUN: not polyperfect-opt %s --perfect-for-cgra=guards=fewest 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: unknown value 'fewest' for option 'guards'

// CHECK-LABEL: @first
// CHECK:       scf.if
func.func @first(%A: memref<4x4xi32>, %y: memref<4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %y[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.store %v, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

// CHECK-LABEL: @second
// CHECK:       affine.if
func.func @second(%A: memref<4x4xi32>, %y: memref<4xi32>, %v: i32) {
  affine.for %i = 0 to 4 {
    affine.store %v, %y[%i] : memref<4xi32>
    affine.for %j = 0 to 4 {
      affine.store %v, %A[%i, %j] : memref<4x4xi32>
    }
  } {polyperfect.options = "guard-op=affine"}
  return
}
