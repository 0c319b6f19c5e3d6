// A new order may leave a gap between two statements, and the flat loop runs through it.
// RUN: polyperfect-opt %s --affine-loop-perfection="schedule=isl flatten" --verify-diagnostics -o /dev/null

func.func private @probe()
func.func @gap(%A: memref<?xi32>, %n: index, %v: i32) {
  // expected-warning @below {{in the original order, flatten runs no idle iteration}}
  affine.for %i = 0 to 4194304 step 2097152 {
    affine.for %j = 0 to 3298534883328 step 1099511627776 {
      func.call @probe() : () -> ()
      affine.for %k = 2147483648 to affine_map<()[n] -> (n + 2147483650)>()[%n] {
        affine.store %v, %A[%k - 2147483648] : memref<?xi32>
      }
    }
  }
  return
}
