"""Prints a loop with the given number of child loops, which all write one row."""

import sys

print("func.func @siblings(%row: memref<4xf32>, %v: f32) {")
print("  affine.for %i = 0 to 4 {")
for _ in range(int(sys.argv[1])):
    print("    affine.for %j = 0 to 4 { affine.store %v, %row[%j] : memref<4xf32> }")
print("  }\n  return\n}")
