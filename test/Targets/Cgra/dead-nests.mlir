// The back ends cannot take a nest that does nothing. Its names do not go in silence.
// RUN: polyperfect-opt %s --perfect-for-cgra=strict --verify-diagnostics | FileCheck %s
// RUN: polyperfect-opt %s --perfect-for-tiling=strict --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @no_effect
// CHECK-NEXT:    return
func.func @no_effect() {
  // expected-remark @below {{loop "rows" removed: its nest has no effect}}
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 0 {
    }
  } {loop_name = "rows"}
  return
}
