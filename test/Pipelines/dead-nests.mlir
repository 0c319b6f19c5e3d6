// A nest without effects would be a kernel without a counter. Its names do not go in silence.
// RUN: polyperfect-opt %s --perfect-for-cgra=strict --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @no_effect
// CHECK-NEXT:    return
func.func @no_effect() {
  // expected-remark @below {{loop "rows" removed: its nest has no effect}}
  affine.for %i = 0 to 4 {
  } {loop_name = "rows"}
  return
}
