// Any name becomes an identifier of its own, in C and in C++.
// RUN: polyperfect-translate --mlir-to-hls %s -o %t.c 2>&1 | FileCheck %s --check-prefix=WARN
// RUN: FileCheck %s < %t.c
// DEFINE: %{compile} = %{cxx} -fsyntax-only -Wall -Werror -Wno-unknown-pragmas -Wno-unused-label
// RUN: %{compile} -xc -std=c99 -pedantic %t.c
// RUN: %{compile} -xc++ %t.c

// Locations keep names through the pass, also in bytecode.
// RUN: polyperfect-opt %s --emit-bytecode | polyperfect-translate --mlir-to-hls | FileCheck %s --check-prefix=KEPT
// KEPT: (float arg0[4], float arg1, float x_y_int_z_, float arg3,

// WARN-DAG: warning: C does not allow this name, so it becomes 'a_b_2'
// WARN-DAG: warning: C does not allow this name, so it becomes 'y1_'
// WARN-DAG: warning: C does not allow this name, so it becomes 'main_'

// CHECK: const float NAN_[2] = {NAN, -INFINITY};
memref.global constant @NAN : memref<2xf32> = dense<[0x7FC00000, 0xFF800000]>
// CHECK: float cbrtf(float arg0);
func.func private @cbrtf(f32) -> f32

// CHECK: void a_b_2(float int_[4], float sqrtf_, float x_y_int_z_, float M_PI_, float i, float a_b_3) {
// CHECK-NEXT:   for_: for (int for_ = 0; for_ < 4; for_++) {
// CHECK-NEXT:     v1st_include_x_: for (int class_ = 0; class_ < 4; class_++) {
// CHECK:        for_2: for (int for_ = 0; for_ < 4; for_++) {
func.func @a.b(%int: memref<4xf32>, %sqrtf: f32, %x: f32 loc("x */ y\n; int z;"), %M_PI: f32, %i: f32, %a_b: f32) {
  affine.for %arg0 = 0 to 4 {
    affine.for %class = 0 to 4 {
      %root = math.sqrt %sqrtf : f32
      %cube = func.call @cbrtf(%root) : (f32) -> f32
      affine.store %cube, %int[%class] : memref<4xf32>
    } {loop_name = "1st\n#include <x>"}
  } {loop_name = "for"}
  affine.for %arg0 = 0 to 4 {
    func.call @a_b() : () -> ()
  } {loop_name = "for"}
  return
}

func.func @a_b() {
  return
}
func.func @y1() {
  return
}
func.func @main() {
  return
}
