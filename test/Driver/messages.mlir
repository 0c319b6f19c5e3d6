// RUN: polyperfect-opt %s --affine-loop-perfection=dump-schedule -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DUMP
// DUMP:      # before: loc({{.*}}messages.mlir
// DUMP-NEXT: domain: "{{.*}}S1[i0, i1] : {{.*}}"
// DUMP:        schedule: "[{ {{.*}}S0[i0] -> [(i0)]
// DUMP:          sequence:
// DUMP:              schedule: "[{ S1[i0, i1] -> [(i1)] }]"
// DUMP:      # after:
// DUMP-NEXT: domain: "{{.*}}S0[i0, {{(i1 = )?}}0] : {{.*}}"
// DUMP:        schedule:
// DUMP:          sequence:
// DUMP-NOT:  schedule:

// RUN: polyperfect-opt %s --affine-loop-perfection=max-operations=10 -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET
// RUN: polyperfect-opt %s | diff - %t
// BUDGET: messages.mlir:{{.*}} remark: nest left imperfect: isl spent its budget of 10 operations

// A false promise makes a wrong output, which validation catches.
// RUN: not polyperfect-opt %s --affine-loop-perfection="validate empty-loops=assume-none" \
// RUN:   --mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=REFUTED
// REFUTED:     error: the output is refuted, so the function stays as it was
// REFUTED:     IR Dump After
// REFUTED-NOT: affine.if

func.func @triangle(%A: memref<8x8xi32>, %v: i32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %A[%i, %i] : memref<8x8xi32>
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.store %v, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
