"""Runs the pass on random trees with ever larger budgets, and checks each output.

Prints how often a spent budget declined a nest, and how often it only cost an
optimization, so that a test can assert that both happened.
"""

import argparse
import sys
from collections import Counter

import random_nests
from properties import Case, check, in_batches, transform
from random_options import PASSES, Setting

BUDGETS = [30 * 3**power for power in range(8)]


def run(seeds: range, options: str, suffix: str) -> list[Case]:
    setting = Setting(PASSES[0], options)
    cases = [Case(s, setting, random_nests.generate_function(s, True)) for s in seeds]
    for case in cases:
        case.before = case.before.replace(case.name, case.name + suffix)
    in_batches(transform, cases, lambda case: case.setting)
    return cases


def body(case: Case) -> str:
    return case.after.partition("\n")[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--options", default="")
    arguments = parser.parse_args()
    seeds = range(arguments.count)
    unlimited = run(seeds, arguments.options, "")
    tally: Counter[str] = Counter()
    distinct: dict[tuple[int, str], Case] = {}
    for budget in BUDGETS:
        options = f"{arguments.options} max-operations={budget}"
        for case, best in zip(run(seeds, options, f"_{budget}"), unlimited):
            if any("max-operations" in text for text in case.diagnostics):
                tally["declined"] += 1
            else:
                tally["enough" if body(case) == body(best) else "fell back"] += 1
            distinct.setdefault((case.seed, body(case)), case)
    cases = list(distinct.values())
    check(cases, validates=False)
    for case in cases:
        for failure in case.failures:
            print(f"seed {case.seed}, {case.setting.options}: {failure}")
    for outcome in "declined", "fell back", "enough":
        print(f"{outcome}: {tally[outcome]}")
    return int(any(case.failures for case in cases))


if __name__ == "__main__":
    sys.exit(main())
