"""Times kernels on this processor, and prints each run's time over the input's.

Every side becomes C through polyperfect-translate, and is compiled by Clang at -O3
for this processor. With --polly, so is the input under Polly. A kernel is a file with
one function, whose integer arguments are sizes that its arrays must have room for.
"""

import argparse
import math
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import toolchain

FLAGS = ["-O3", "-march=native", "-ffp-contract=off", "-w", "-xc", "-", "-lm"]
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(void) {{
  __typeof__(&{name}) volatile run = {name};
  double best = 1e9, total = 0;
  unsigned long hash = 0;
  {allocations}
  for (int k = 0; k < 20 && total < {seconds}; ++k) {{
    {fills}
    clock_t start = clock();
    run({arguments});
    double time = (double)(clock() - start + 1) / CLOCKS_PER_SEC;
    total += time;
    best = time < best ? time : best;
  }}
  {hashes}
  printf("%f %lu", best, hash);
}}
"""


def write_main(code: str, size: int, seconds: float) -> str:
    """The arrays hold small numbers, with a heavy diagonal to divide by."""
    header = re.search(r"^void (\w+)\((.*?)\) \{", code, re.M | re.S)
    if not header:
        raise SystemExit("expected a function without results")
    size = min([size, *map(int, re.findall(r"\]\[(\d+)", header[2]))])
    allocations, fills, hashes, arguments = "", "", "", []
    for k, parameter in enumerate(header[2].split(",")):
        kind = re.sub(r"\b(const|restrict|__restrict)\b", "", parameter).split()[0]
        extents = [int(n or size) for n in re.findall(r"\[(\d*)\]", parameter)]
        if not extents:
            arguments.append("1.5" if kind in ("float", "double") else str(size))
            continue
        count, row = math.prod(extents), math.prod(extents[1:])
        each = f"for (long i = 0; i < {count}; ++i)"
        allocations += f"{kind} *a{k} = malloc({count} * sizeof *a{k});"
        fills += f"{each} a{k}[i] = 1 + i * 37 % 101 / 50.0 + !(i % {row + 1}) * 999;"
        hashes += f"{each} for (int b = 0; a{k}[i] == a{k}[i] && b < sizeof *a{k}; ++b)"
        hashes += f" hash = hash * 33 + ((char *)(a{k} + i))[b];"
        arguments.append(f"(void *)a{k}")
    return MAIN.format(
        name=header[1],
        seconds=seconds,
        allocations=allocations,
        fills=fills,
        hashes=hashes,
        arguments=", ".join(arguments),
    )


def time_side(
    kernel: str, passes: list[str], flags: list[str], arguments: argparse.Namespace
) -> tuple[float, str]:
    """Returns the seconds, and a hash of the arrays."""
    module = toolchain.run("polyperfect-opt", passes, kernel)
    code = toolchain.run("polyperfect-translate", ["--mlir-to-hls"], module)
    code += write_main(code, arguments.size, arguments.seconds)
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder) / "kernel")
        toolchain.run("cxx", [*FLAGS, *flags, "-o", program], code)
        seconds, digest = subprocess.check_output([program], text=True).split()
    return float(seconds), digest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--run", action="append", default=[], help="a flag of a pass")
    parser.add_argument("--polly", action="store_true")
    parser.add_argument("--size", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=0.1, help="to repeat for")
    arguments = parser.parse_args()
    sides: dict[str, tuple[list[str], list[str]]] = {
        flag: ([flag], []) for flag in arguments.run
    }
    if arguments.polly:
        sides["Polly"] = [], ["-mllvm", "-polly"]
    print("| Kernel | Input |", " | ".join(sides), "|")
    print("|---" * (2 + len(sides)) + "|")
    columns: dict[str, list[float]] = {name: [] for name in sides}
    for file in arguments.files:
        kernel = file.read_text()
        base, expected = time_side(kernel, [], [], arguments)
        cells = []
        for name, side in sides.items():
            seconds, digest = time_side(kernel, *side, arguments)
            columns[name].append(seconds / base)
            cells.append(f"{seconds / base:.2f}" + " (differs)" * (digest != expected))
        print(f"| {file.stem} | {base:.4f} s | {' | '.join(cells)} |", flush=True)
    means = map(statistics.geometric_mean, columns.values())
    print("| Mean | |", " | ".join(f"{mean:.2f}" for mean in means), "|")
    print("| Worst | |", " | ".join(f"{max(c):.2f}" for c in columns.values()), "|")


if __name__ == "__main__":
    main()
