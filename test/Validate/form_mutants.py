"""Breaks other tools' versions of some kernels, and checks the validator's answers.

The mistakes show only at some sizes, in some lanes or in some orders. Each mutant
runs natively, also with its parallel loops backwards. It may not differ at sizes
for which it is proved. Few that differ may be unknown, and few refutations may
lack a native difference, as a race may. A function @f goes with the private @f_*.
"""

import argparse
import math
import random
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any, Iterator

import mutants
import toolchain
from mutants import NAME, Lines, Mutation, replace_span
from native import execute
from same_result import find_difference


def substitute(pattern: str, *texts: str) -> Mutation:
    def mutation(lines: Lines) -> Iterator[Lines]:
        for row, line in enumerate(lines):
            for match in re.finditer(pattern, line):
                for text in texts:
                    yield replace_span(lines, row, match.span(), match.expand(text))

    return mutation


def skip_one_size(lines: Lines) -> Iterator[Lines]:
    """Leaves out a store if the function's first argument has one value."""
    is_sized = False
    for row, line in enumerate(lines):
        if "func.func" in line:
            is_sized = "(%arg0: i32" in line
        if is_sized and re.search(r"\.store|transfer_write", line):
            for size in (1, 4, 5):
                guarded = [
                    f"%odd = arith.constant {size} : i32",
                    "%usual = arith.cmpi ne, %arg0, %odd : i32",
                    f"scf.if %usual {{ {line} }}",
                ]
                yield lines[:row] + guarded + lines[row + 1 :]


MUTATIONS: list[Mutation] = [
    mutants.shift_bound,
    mutants.swap_statements,
    mutants.change_operand,
    mutants.shift_subscript,
    skip_one_size,
    # Orders.
    substitute(
        rf"affine\.for ({NAME}) = (\d+) to (\S+)( step \d+)? {{",
        r"affine.parallel (\1) = (\2) to (\3) {",
    ),
    substitute(r'(?<=reduce \(")addi', "ori", "muli"),
    substitute(r"(?<=affine\.parallel )(.*) = \(0\)", r"\1 = (1)"),
    # Lanes.
    substitute(r"(transfer_\w+ [^{]*?) : ", r"\1 {in_bounds = [true]} : "),
    substitute(r"(?<=-> )\(0\)(?=>})", "(d0)"),
    substitute(r"step (\d+)", "step 3", "step 5"),
    # Coalesced and unrolled loops, and calls.
    substitute(r" (mod|floordiv) ", " mod ", " floordiv ", " ceildiv "),
    substitute(r"(?<=affine\.apply )(.*?)\)>", r"\1 + 1)>", r"\1 - 1)>"),
    substitute(rf"(?<=func\.call )(.*, )({NAME}), ({NAME})\)", r"\1\3, \2)"),
]


def read_kernels(path: Path) -> dict[str, str]:
    text = toolchain.run("mlir-opt", ["--mlir-print-local-scope"], path.read_text())
    return mutants.split_kernels(text)


def is_proved_at(answer: dict[str, Any], inputs: str) -> bool:
    if "proved_if" not in answer:
        return bool(answer["verdict"] == "proved")
    condition = answer["proved_if"]["condition"].replace(" mod ", " % ")
    condition = re.sub(r"\b(\d+)(?=[a-z(])", r"\1*", condition.replace(" = ", " == "))
    sizes = {name: int(size) for name, size in re.findall(r"(arg\d+)=(-?\d+)", inputs)}
    return bool(eval(condition, {"floor": math.floor}, sizes))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("versions", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3, help="mutants of each kernel")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()

    kernels = read_kernels(options.before)
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    for path in options.versions:
        for name, kernel in read_kernels(path).items():
            for seed in range(options.first_seed, options.first_seed + options.rounds):
                own = f"{name}.{path.stem}.{seed}"
                mutant = mutants.mutate(kernel, random.Random(own), MUTATIONS)
                before[own] = kernels[name].replace(f"@{name}", f"@{own}")
                after[own] = mutant.replace(f"@{name}", f"@{own}")

    flags = ["--distinct-args", "--max-steps=100000"]
    answers = mutants.ask("".join(before.values()), "".join(after.values()), flags)
    expected = execute("".join(kernels.values()), True)
    runs = [
        execute("".join(after.values()), True, backwards=backwards)
        for backwards in (False, True)
    ]
    counts: Counter[str] = Counter()
    for own, mutant in after.items():
        differing = [
            inputs
            for inputs, outcome in expected[own.split(".")[0]].items()
            if not outcome.startswith("trap")
            and any(find_difference({inputs: outcome}, run[own]) for run in runs)
        ]
        answer = answers[own]
        counts[f"{answer['verdict']}, {'differs' if differing else 'same'}"] += 1
        counts["with a condition"] += "proved_if" in answer
        if proved := [inputs for inputs in differing if is_proved_at(answer, inputs)]:
            print(f"error: proved, but differs at{proved[0]}:\n{mutant}")
            counts["errors"] += 1
    print(*(f"{kind}: {count}" for kind, count in sorted(counts.items())), sep="\n")
    return int(
        counts["errors"] > 0
        or counts["with a condition"] == 0
        or counts["unknown, differs"] > counts["refuted, differs"] / 10
        or counts["refuted, same"] > counts["refuted, differs"] / 4
    )


if __name__ == "__main__":
    sys.exit(main())
