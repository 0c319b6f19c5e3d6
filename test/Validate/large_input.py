"""Prints a nest of a given depth, or with a given number of stores."""

import argparse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=1)
    parser.add_argument("--stores", type=int, default=1, help="in each loop")
    parser.add_argument("--shift", type=int, default=0, help="of the outer loop")
    options = parser.parse_args()
    sizes = ", ".join(f"%n{level}: index" for level in range(options.depth))
    print(f"func.func @large(%x: memref<?xf32>, {sizes}, %v: f32) {{")
    for level in range(options.depth):
        shift = options.shift if level == 0 else 0
        upper = f"affine_map<()[n] -> (n + {shift})>()[%n{level}]"
        print(f"affine.for %i{level} = {shift} to {upper} {{")
        for store in range(options.stores):
            print(f"affine.store %v, %x[%i{level} + {store - shift}] : memref<?xf32>")
    print("}" * options.depth, "return }")


if __name__ == "__main__":
    main()
