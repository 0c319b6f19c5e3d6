"""Reports how the time and the peak memory of the pass grow with ten times the input.

The net time leaves out that of starting the process, which hides growth.
"""

import argparse
from typing import Callable

from measure import measure

MATRIX = "memref<?x?xf32>"


def function(body: str, number: int = 0) -> str:
    arguments = f"%n: index, %a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}"
    return f"func.func @f{number}({arguments}) {{\n{body}return\n}}\n"


def over_rows(body: str) -> str:
    return f"affine.for %i = 0 to %n {{\n{body}}}\n"


def copy(number: int) -> str:
    return (
        f"%x{number} = affine.load %a[%i, {number}] : {MATRIX}\n"
        f"affine.store %x{number}, %b[%i, {number}] : {MATRIX}\n"
    )


def accumulate(number: int) -> str:
    """The bounds differ with `number`, so that no cache can hide the cost."""
    return f"""\
affine.for %j = {number} to affine_map<(i) -> (i + {number})>(%i) {{
  %old = affine.load %b[%i, {number}] : {MATRIX}
  %term = affine.load %c[%i, %j] : {MATRIX}
  %new = arith.addf %old, %term : f32
  affine.store %new, %b[%i, {number}] : {MATRIX}
}}
"""


def nest(number: int) -> str:
    return over_rows(copy(number) + accumulate(number))


def repeat(part: Callable[[int], str], count: int) -> str:
    return "".join(map(part, range(count)))


FAMILIES: dict[str, tuple[int, Callable[[int], str]]] = {
    "nests": (500, lambda n: function(repeat(nest, n))),
    "accesses": (
        200,
        lambda n: function(over_rows(repeat(copy, n // 2) + accumulate(0))),
    ),
    "siblings": (5, lambda n: function(over_rows(repeat(accumulate, n)))),
    "functions": (1000, lambda n: repeat(lambda i: function(nest(i), i), n)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(FAMILIES))
    parser.add_argument("--options", default="", help="options of the pass")
    parser.add_argument("--scale", type=float, default=1, help="a factor on all sizes")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    # A nest that is declined is cheap, so it must not pass for one that scales.
    flags = [f"--affine-loop-perfection=strict {arguments.options}".strip()]
    print("| Input | Seconds | Time | Net time | Memory |")
    print("|---|---|---|---|---|")
    for name, (size, generate) in FAMILIES.items():
        if arguments.only not in (None, name):
            continue
        size = max(2, round(size * arguments.scale))
        modules = [function(""), generate(size), generate(10 * size)]
        idle, small, large = measure([(m, flags) for m in modules], arguments.repeats)
        work = small.seconds - idle.seconds
        is_measurable = work > idle.seconds / 4
        net = f"{(large.seconds - idle.seconds) / work:.1f}x" if is_measurable else "-"
        print(
            f"| {size} to {10 * size} {name}"
            f" | {small.seconds:.2f} to {large.seconds:.2f}"
            f" | {large.seconds / small.seconds:.1f}x | {net}"
            f" | {large.peak_megabytes / small.peak_megabytes:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
