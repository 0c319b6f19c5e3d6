"""Reports how the work of the pass grows with ten times the input.

Start-up is left out, since it would hide growth. No two nests are the same.
"""

import argparse
from typing import Callable

from measure import Job, add_arguments, measure, ratio, spell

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
    parser.add_argument("--scale", type=float, default=1, help="a factor on all sizes")
    add_arguments(parser)
    arguments = parser.parse_args()
    # A nest that is declined is cheap, so it must not pass for one that scales.
    flags = [f"--affine-loop-perfection=strict {arguments.options}".strip()]
    print("| Input | Small | Large | Ratio | Peak memory |")
    print("|---|---|---|---|---|")
    for name, (size, generate) in FAMILIES.items():
        if arguments.only not in (None, name):
            continue
        size = max(2, round(size * arguments.scale))
        jobs = [Job([generate(count)], flags) for count in (size, 10 * size)]
        small, large = measure(jobs, arguments)
        # Under valgrind, most of the memory is valgrind's own.
        memory = f"{small.peak_megabytes:.0f} to {large.peak_megabytes:.0f} MB"
        print(
            f"| {size} to {10 * size} {name} | {spell(small, arguments)}"
            f" | {spell(large, arguments)} | {ratio(large, small)}"
            f" | {'-' if arguments.instructions else memory} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
