"""Runs pipelines on a module and checks each result by native execution.

Each line of standard input is one pipeline, as `pass{options}, pass`. This prints
whether the last pass did anything, whether the nests are perfect, and what differs.
"""

import argparse
import re
import sys
from pathlib import Path

import toolchain
from check_properties import FUNCTION, is_perfect
from native import execute
from same_result import find_difference


def optimize(module: str, passes: list[str]) -> list[str]:
    pipeline = ",".join(f"func.func({name})" for name in passes)
    flags = [f"--pass-pipeline=builtin.module({pipeline})", "--mlir-print-local-scope"]
    printed = toolchain.run("polyperfect-opt", flags, module)
    return [function[0] for function in FUNCTION.finditer(printed)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    module = parser.parse_args().module.read_text()
    pipelines = [line.strip().split(", ") for line in sys.stdin]
    results = [optimize(module, passes) for passes in pipelines]

    # Many results are equal, and one process runs them all.
    names = {f: f"f{k}" for k, f in enumerate(dict.fromkeys(sum(results, [])))}
    declarations = re.findall(r"^func\.func private .*\n", module, re.MULTILINE)
    renamed = [re.sub(r"@\w+", f"@{name}", f, count=1) for f, name in names.items()]
    before = execute(module, distinct_args=True)
    after = execute("".join(declarations + renamed), distinct_args=True)

    failures = 0
    for passes, functions in zip(pipelines, results):
        acts = functions != optimize(module, passes[:-1])
        perfect = all(is_perfect(f, keeps_forks=False) for f in functions)
        wrong = [
            name
            for function in functions
            for name in re.findall(r"@(\w+)", function)[:1]
            if find_difference(before[name], after[names[function]])
        ]
        failures += len(wrong)
        print(
            f"{', '.join(passes)}: {'acts' if acts else 'idle'},",
            "perfect," if perfect else "imperfect,",
            f"wrong in {' '.join(wrong)}" if wrong else "same",
        )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
