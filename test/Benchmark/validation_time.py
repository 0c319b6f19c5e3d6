"""Reports the work to validate the pass's output, over the work to produce it.

Start-up is left out on both sides.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import toolchain
from measure import Job, add_arguments, join_files, measure, ratio, spell
from random_nests import generate_module
from random_options import PASSES, Setting


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: random trees")
    parser.add_argument("--count", type=int, default=30, help="random trees")
    add_arguments(parser)
    arguments = parser.parse_args()
    before = join_files(arguments.files) or generate_module(
        range(arguments.count), True
    )
    setting = Setting(PASSES[0], arguments.options)
    after = toolchain.run("polyperfect-opt", [setting.flag()], before)
    flags = ["--json"] + ["--distinct-args"] * setting.has("distinct-args")
    jobs = [
        Job([before], [setting.flag()]),
        Job([before, after], flags, "polyperfect-validate"),
    ]
    made, checked = measure(jobs, arguments)
    verdicts = Counter(f["verdict"] for f in json.loads(checked.output)["functions"])
    print("| Pass | Validator | Ratio | Proved | Unknown |")
    print("|---|---|---|---|---|")
    print(
        f"| {spell(made, arguments)} | {spell(checked, arguments)}"
        f" | {ratio(checked, made)} | {verdicts['proved']} | {verdicts['unknown']} |"
    )


if __name__ == "__main__":
    main()
