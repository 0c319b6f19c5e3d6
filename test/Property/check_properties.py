"""Checks the passes on random nests.

Each output must compute the same as its input, and be perfect or have a remark that
says why not. The validator's verdict must agree with the native runs. Options
that contradict each other must be rejected by name; the nest then runs without one of
them. A failure prints the flags that repeat it alone.
"""

import argparse
import random
import shlex
import sys
from collections import Counter

import random_nests
import toolchain
from loop_shape import FUNCTION, is_perfect
from nests.mixed import FEATURES
from properties import Case, check
from random_options import PASSES, Setting, draw_options
from shrinking import shrink

__all__ = ["FUNCTION", "is_perfect"]

NESTS_PER_SETTING = 4
NESTS_PER_BATCH = 100


def choose_setting(seed: int, arguments: argparse.Namespace) -> Setting:
    name, options = arguments.name, arguments.options
    bits, is_lowered = arguments.index_bits, arguments.lowered
    if arguments.random_options:
        chooser = random.Random(seed // NESTS_PER_SETTING)
        name = name or chooser.choice(PASSES[:1] * 4 + PASSES[1:])
        options = draw_options(chooser, name, options)
        if "large" in arguments.features:
            bits = bits or chooser.choice([64] * 6 + [32, 16])
        if "scf" in arguments.features and "loops=affine" not in options:
            is_lowered |= chooser.random() < 0.2
    # MLIR 19, which has no such filters, has no fence that holds either.
    if name == "perfect-for-tiling" and not toolchain.has_remark_filters():
        options += " fence=false"
    return Setting(name or PASSES[0], options, bits or 64, is_lowered)


def make_case(seed: int, arguments: argparse.Namespace) -> Case:
    setting, features = choose_setting(seed, arguments), arguments.features
    bits = setting.index_bits
    function = random_nests.generate_function(seed, arguments.trees, features, bits)
    is_plain = not features and bits == 64 and not setting.is_lowered
    return Case(seed, setting, function, must_be_perfect=is_plain)


def flags_to_repeat(case: Case, arguments: argparse.Namespace) -> str:
    setting, features = case.setting, arguments.features
    flags = ["--trees"] * arguments.trees
    if features:
        flags += [
            "--features",
            "all" if features == list(FEATURES) else ",".join(features),
        ]
    flags += ["--index-bits", str(setting.index_bits)] * (setting.index_bits != 64)
    flags += ["--lowered"] * setting.is_lowered
    flags += ["--pass", setting.name] * setting.is_pipeline()
    return shlex.join(
        [*flags, "--first-seed", str(case.seed), "--options", setting.options]
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    random_nests.add_arguments(parser)
    random_nests.add_feature_arguments(parser)
    parser.add_argument("--pass", dest="name", choices=PASSES)
    parser.add_argument("--options", default="", help="options of the pass")
    switches = {
        "--lowered": "run --lower-affine on each nest first",
        "--random-options": "draw the pass and the other options",
        "--no-validator": "do not check the validator's verdicts",
        "--shrink": "print a smaller module for each failure",
    }
    for switch, meaning in switches.items():
        parser.add_argument(switch, action="store_true", help=meaning)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    tally: Counter[str] = Counter()
    for start in range(0, len(seeds), NESTS_PER_BATCH):
        cases = [
            make_case(s, arguments) for s in seeds[start : start + NESTS_PER_BATCH]
        ]
        check(cases, validates=not arguments.no_validator)
        for case in cases:
            tally[case.verdict] += 1
            tally["changed"] += case.after not in ("", case.before)
            tally["declined"] += any("left imperfect" in d for d in case.diagnostics)
            tally["rejected"] += case.rejections
            tally["mappable"] += case.meets_contract
            tally["C"] += case.ran_as_c
            tally["slow"] += case.is_slow_as_warned()
            tally["failed"] += bool(case.failures)
            if case.is_slow_as_warned():
                print(f"{flags_to_repeat(case, arguments)}: slow, as a warning said")
            for failure in case.failures:
                print(f"{flags_to_repeat(case, arguments)}: {failure}", flush=True)
            if case.failures and arguments.shrink:
                small = shrink(case)
                print(f"// polyperfect-opt {shlex.quote(small.setting.flag())}")
                print(
                    random_nests.make_module([small.before], small.setting.index_bits)
                )
    print(
        f"{tally['changed']} nests changed, {tally['declined']} left imperfect with a"
        f" remark; {tally['proved']} outputs proved, {tally['unknown']} unknown"
    )
    print(
        f"{tally['rejected']} combinations were rejected by name;"
        f" {tally['mappable']} outputs met the CGRA's contract;"
        f" {tally['C']} ran as C"
    )
    if tally["slow"]:
        print(f"{tally['slow']} outputs were too slow to compare, as a warning said")
    print(f"{tally['failed']} of {len(seeds)} nests failed")
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
