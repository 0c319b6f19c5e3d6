"""Counts the validator's answers on what upstream's passes make of some files."""

import argparse
import json
import resource
import subprocess
from collections import Counter
from pathlib import Path

import toolchain

UNROLL = "affine-loop-unroll{unroll-factor=16}"
PIPELINES = {
    "Parallelized": "affine-parallelize",
    "Vectorized by 8": "affine-super-vectorize{virtual-vector-size=8}",
    "Coalesced": "affine-loop-coalescing",
    "Unrolled twice by 16": f"{UNROLL},{UNROLL}",
}


def get_seconds() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=PIPELINES, action="append")
    options, flags = parser.parse_known_args()
    print("| Output | Proved | Refuted | Unknown | Most lines | Most seconds |")
    print("|---|---|---|---|---|---|")
    for name in options.only or PIPELINES:
        pipeline = f"--pass-pipeline=builtin.module(func.func({PIPELINES[name]}))"
        counts: Counter[str] = Counter()
        lines, seconds = 0, 0.0
        for path in sorted(options.folder.glob("*.mlir")):
            try:
                after = toolchain.run("mlir-opt", [pipeline], path.read_text("utf-8"))
            except toolchain.ToolError:
                continue
            start = get_seconds()
            done = subprocess.run(
                [toolchain.find("polyperfect-validate"), "--json", path, "-", *flags],
                input=after,
                capture_output=True,
                text=True,
            )
            counts[json.loads(done.stdout)["verdict"]] += 1
            lines = max(lines, after.count("\n"))
            seconds = max(seconds, get_seconds() - start)
        answers = (counts[answer] for answer in ("proved", "refuted", "unknown"))
        print(f"| {name}", *answers, lines, f"{seconds:.1f} |", sep=" | ")


if __name__ == "__main__":
    main()
