"""Prints a nest of a given depth, or with a given number of stores."""

import argparse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=1)
    parser.add_argument("--stores", type=int, default=1, help="in each loop")
    parser.add_argument("--shift", type=int, default=0, help="of the outer loop")
    parser.add_argument("--epilogues", action="store_true", help="a store each")
    parser.add_argument("--bounds", type=int, default=0, help="of a guard around all")
    options = parser.parse_args()
    count = max(options.depth, options.bounds)
    sizes = ", ".join(f"%n{level}: index" for level in range(count))
    print(f"func.func @large(%x: memref<?xf32>, {sizes}, %v: f32) {{")
    if options.bounds:
        names = [f"n{bound}" for bound in range(options.bounds)]
        signs = ", ".join(f"{name} >= 0" for name in names)
        guard = f"affine_set<()[{', '.join(names)}] : ({signs})>"
        print(f"affine.if {guard}()[%{', %'.join(names)}] {{")
    for level in range(options.depth):
        shift = options.shift if level == 0 else 0
        upper = f"affine_map<()[n] -> (n + {shift})>()[%n{level}]"
        print(f"affine.for %i{level} = {shift} to {upper} {{")
        for store in range(options.stores):
            # With even distances, the stores would be read as an unrolled loop.
            offset = store * store - shift
            print(f"affine.store %v, %x[%i{level} + {offset}] : memref<?xf32>")
    for level in reversed(range(options.depth)):
        shift = options.shift if level == 0 else 0
        if options.epilogues:
            print(f"affine.store %v, %x[%i{level} - {shift}] : memref<?xf32>")
        print("}")
    print("}" if options.bounds else "", "return }")


if __name__ == "__main__":
    main()
