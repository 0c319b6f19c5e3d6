"""Prints a nest of a given size, with a prologue and an epilogue at each level."""

import argparse

BOUNDS = {
    "symbolic": "0 to %n",
    "triangular": "0 to affine_map<(d) -> (d)>({outer})",
    "windowed": "max affine_map<(d)[s] -> (0, d - s)>({outer})[%n]"
    " to min affine_map<(d)[s] -> (s, d + 2)>({outer})[%n]",
}


def observe(counter: str) -> None:
    print(f"func.call @observe({counter}) : (index) -> ()")


def loop(level: int, options: argparse.Namespace) -> None:
    bounds = BOUNDS[options.bounds].format(outer=f"%i{level - 1}")
    step = f"step {options.step}" if level else ""
    print(f"affine.for %i{level} = {bounds if level else '0 to 3'} {step} {{")
    observe(f"%i{level}")
    if level + 1 < options.depth:
        loads = range(options.loads if level == 0 else 0)
        for number in loads:
            print(f"%x{number} = affine.load %table[{number}] : memref<?xindex>")
        for _ in range(options.siblings):
            loop(level + 1, options)
        for number in loads:
            observe(f"%x{number}")
        observe(f"%i{level}")
    print("}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=2)
    parser.add_argument("--bounds", choices=list(BOUNDS), default="symbolic")
    parser.add_argument("--step", type=int, default=1)
    parser.add_argument("--siblings", type=int, default=1)
    parser.add_argument("--loads", type=int, default=0, help="that cross the loops")
    options = parser.parse_args()
    print("func.func private @observe(index)")
    print("func.func @large(%table: memref<?xindex>, %size: index) {")
    print("%n = affine.min affine_map<()[s] -> (s, 2)>()[%size]")
    loop(0, options)
    print("return\n}")


if __name__ == "__main__":
    main()
