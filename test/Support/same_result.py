"""Runs the public functions of two modules natively and fails on a difference.

Compared are results, memref arguments, globals, the order and the arguments of
calls to external functions, leaks and traps. `exit` and a failed `cf.assert` end a
run without a trap. Inputs on which BEFORE traps do not
count. The exit status is 0 for the same, 1 for different and 2 for an error.
"""

import argparse
import sys
from pathlib import Path
from typing import Optional

import toolchain
from native import Outcomes, execute
from native_c import execute_c
from toolchain import ToolError


def find_difference(before: dict[str, str], after: dict[str, str]) -> Optional[str]:
    defined = {k: v for k, v in before.items() if not v.startswith("trap")}
    if not defined:
        return f"nothing to compare, since every run ends in a {max(before.values())}"
    for inputs, expected in defined.items():
        actual = after.get(inputs, "the function is missing or has other arguments")
        if "=" not in actual:
            return f"{actual} ({inputs})"
        if actual.startswith("results=none") != expected.startswith("results=none"):
            return f"only one side ends the program ({inputs})"
        changed = set(actual.split()) - set(expected.split()) - {"leaks=0"}
        if changed:
            parts = " and ".join(sorted(part.split("=")[0] for part in changed))
            return f"different {parts} ({inputs})"
    return None


def compare(before: Outcomes, after: Outcomes) -> dict[str, str]:
    """Returns the first difference of each function that has one."""
    return {
        name: difference
        for name, runs in before.items()
        if (difference := find_difference(runs, after.get(name, {})))
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument(
        "--distinct-args", action="store_true", help="never overlap memref arguments"
    )
    parser.add_argument(
        "--backwards",
        action="store_true",
        help="run the parallel loops of AFTER, and those marked so, from their end",
    )
    parser.add_argument(
        "--c", action="store_true", help="run the C that AFTER is translated to"
    )
    options = parser.parse_args()
    try:
        before = execute(options.before.read_text("utf-8"), options.distinct_args)
        text = options.after.read_text("utf-8")
        if options.c:
            text = toolchain.run("mlir-opt", ["--mlir-print-local-scope"], text)
            after = execute_c(text, before, options.distinct_args)
        else:
            after = execute(text, options.distinct_args, backwards=options.backwards)
    except (OSError, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    differences = compare(before, after)
    for name, difference in differences.items():
        print(f"@{name}: {difference}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
