"""Checks the pass on random nests.

Each output must compute the same as its input, be perfect, and not change in a
second run. A failure prints the flags that repeat it alone.
"""

import argparse
import random
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import random_nests
import toolchain
from native import execute
from same_result import compare
from toolchain import ToolError

# `assume-none` is left out, since random nests break its promise.
CHOICES = {
    "empty-loops": ["widen"] * 4 + ["split"] * 3 + ["keep"],
    "carry": ["iter-args", "innermost", "cell", "array"],
    "siblings": ["auto", "concatenate", "distribute", "fuse", "keep"],
    "statements": ["sink", "distribute"],
    "bounds": ["keep", "keep", "rectangular", "normalized"],
    "guards": ["irredundant", "plain", "relaxed"],
    "guard-op": ["affine", "scf", "select"],
    "distinct-args": ["false", "true"],
}
NESTS_PER_COMBINATION = 3
NESTS_PER_PROCESS = 100
FUNCTION = re.compile(r"^  func\.func @(\w+).*?^  }\n", re.MULTILINE | re.DOTALL)


@dataclass
class Case:
    seed: int
    name: str
    options: str
    before: str
    after: str = ""
    failure: str = ""


def apply(passes: list[str], functions: list[str]) -> list[str]:
    flags = [*passes, "--mlir-print-local-scope"]
    module = random_nests.PRELUDE + "".join(functions)
    printed = toolchain.run("polyperfect-opt", flags, module)
    return [function[0] for function in FUNCTION.finditer(printed)]


def choose_options(seed: int, fixed: str) -> str:
    chooser = random.Random(seed)
    chosen = [f"{k}={chooser.choice(v)}" for k, v in CHOICES.items() if k not in fixed]
    return " ".join([*chosen, fixed]).strip()


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def is_perfect(function: str, keeps_forks: bool) -> bool:
    """`function` is as mlir-opt prints it, so indentation gives the nesting."""
    lines = function.splitlines()
    for start, line in enumerate(lines):
        if "affine.for " not in line:
            continue
        level = indentation(line)
        end = next(
            i for i in range(start + 1, len(lines)) if indentation(lines[i]) == level
        )
        body = lines[start + 1 : end]
        if not any("affine.for " in inner for inner in body):
            continue
        children = [inner for inner in body if indentation(inner) == level + 2]
        operations = [c for c in children if not re.match(r" *(}|affine.yield)", c)]
        if len(operations) == 1 and "affine.for " in operations[0]:
            continue
        # Each loop of the body is paired with the child that holds it.
        holders, holder = [], ""
        for position, inner in enumerate(body):
            if indentation(inner) == level + 2:
                holder = f"{position} {inner}"
            if "affine.for " in inner:
                holders.append(holder)
        is_fork = len(set(holders)) > 1 or "affine.for " not in holders[0]
        if not (is_fork and keeps_forks):
            return False
    return True


def transform(cases: list[Case]) -> None:
    """Runs the pass twice on cases with the same options, and checks the shape."""
    options = cases[0].options
    perfect = [f"--affine-loop-perfection={options}"]
    try:
        once = apply(perfect, [case.before for case in cases])
        # The parser alone may reorder the terms of a sum.
        reread, twice = apply([], once), apply(perfect, once)
    except ToolError as error:
        if len(cases) == 1:
            cases[0].failure = str(error)
        else:
            for case in cases:
                transform([case])
        return
    may_decline = "empty-loops=keep" in options or "max-operations" in options
    for case, after, first, second in zip(cases, once, reread, twice):
        case.after = after
        if not may_decline and not is_perfect(after, "siblings=keep" in options):
            case.failure = "the output is not perfect"
        elif first != second and "max-operations" not in options:
            case.failure = "a second run changes the output"


def compare_natively(cases: list[Case], distinct_args: bool) -> None:
    if not cases:
        return
    before = random_nests.PRELUDE + "".join(case.before for case in cases)
    after = random_nests.PRELUDE + "".join(case.after for case in cases)
    differences = compare(execute(before, distinct_args), execute(after, distinct_args))
    for case in cases:
        case.failure = differences.get(case.name, case.failure)


def check(seeds: range, arguments: argparse.Namespace) -> Iterator[Case]:
    groups: dict[str, list[Case]] = {}
    for seed in seeds:
        options = arguments.options
        if arguments.random_options:
            options = choose_options(seed // NESTS_PER_COMBINATION, options)
        name = random_nests.function_name(seed, arguments.trees)
        function = random_nests.Generator(seed, arguments.trees).function(name)
        groups.setdefault(options, []).append(Case(seed, name, options, function))
    for group in groups.values():
        transform(group)
    cases = [case for group in groups.values() for case in group]
    for distinct in False, True:
        chosen = [
            case
            for case in cases
            if case.after
            and bool(re.search(r"distinct-args(?!=false)", case.options)) == distinct
        ]
        compare_natively(chosen, distinct)
    return (case for case in cases if case.failure)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    random_nests.add_arguments(parser)
    parser.add_argument("--options", default="", help="options of the pass")
    parser.add_argument(
        "--random-options", action="store_true", help="draw the other options"
    )
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    failures = 0
    for start in range(0, len(seeds), NESTS_PER_PROCESS):
        for case in check(seeds[start : start + NESTS_PER_PROCESS], arguments):
            failures += 1
            print(
                f"{'--trees ' * arguments.trees}--first-seed {case.seed}"
                f" --options {shlex.quote(case.options)}: {case.failure}",
                flush=True,
            )
    print(f"{failures} of {len(seeds)} nests failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
