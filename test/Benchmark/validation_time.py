"""Reports the time to validate the pass's output over the time to produce it.

Both are whole processes, measured in turns, in processor time.
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import toolchain
from random_nests import generate_module

ANSWERS = {0: "proved", 1: "refuted", 3: "unknown"}


def time_program(name: str, flags: list[str], statuses: set[int]) -> tuple[float, int]:
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([toolchain.find(name), *flags], capture_output=True)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in statuses:
        raise toolchain.ToolError(f"{name} failed:\n{done.stderr.decode()[:4000]}")
    seconds = end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime
    return seconds, done.returncode


def measure(module: str, options: str, repeats: int) -> tuple[float, float, str]:
    """The fastest run of the pass, that of the validator, and its answer."""
    with tempfile.TemporaryDirectory() as folder:
        before, after = f"{folder}/before.mlir", f"{folder}/after.mlir"
        Path(before).write_text(module, encoding="utf-8")
        perfect = [before, f"--affine-loop-perfection={options}", "-o", after]
        check = [before, after] + ["--distinct-args"] * ("distinct-args" in options)
        rounds = [
            (
                time_program("polyperfect-opt", perfect, {0}),
                time_program("polyperfect-validate", check, set(ANSWERS)),
            )
            for _ in range(repeats)
        ]
    (base, _), (full, status) = (min(runs) for runs in zip(*rounds))
    return base, full, ANSWERS[status]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: random trees")
    parser.add_argument("--options", default="", help="options of the pass")
    parser.add_argument("--count", type=int, default=30, help="random trees")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    modules = {str(path): path.read_text() for path in arguments.files} or {
        f"tree {seed}": generate_module(range(seed, seed + 1), True)
        for seed in range(arguments.count)
    }
    print("| Input | Pass | Validator | Time | Answer |")
    print("|---|---|---|---|---|")
    ratios, answers = [], Counter[str]()
    for name, module in modules.items():
        base, full, answer = measure(module, arguments.options, arguments.repeats)
        ratios.append(full / base)
        answers[answer] += 1
        print(
            f"| {name} | {base:.3f} s | {full:.3f} s | {ratios[-1]:.1f}x | {answer} |",
            flush=True,
        )
    counts = ", ".join(f"{answers[answer]} {answer}" for answer in ANSWERS.values())
    print(
        f"\nMedian {statistics.median(ratios):.1f}x, worst {max(ratios):.1f}x", end=""
    )
    print(f"; {counts}")


if __name__ == "__main__":
    main()
