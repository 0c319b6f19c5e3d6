"""Measures runs of our programs on one thread, for the benchmarks.

Starting a program costs more than a small input does, and would pull each ratio
towards 1. So every figure is net of a run on an empty function.
"""

import argparse
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import toolchain

EMPTY = "func.func @empty() {\n  return\n}\n"
FLAGS = ["--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"]


@dataclass(frozen=True)
class Job:
    inputs: list[str]
    flags: list[str]
    program: str = "polyperfect-opt"


@dataclass(frozen=True, order=True)
class Cost:
    # Instructions, or seconds of processor time.
    work: float
    peak_megabytes: float
    output: str
    # Declining a nest is cheap, so a figure is suspect where there are remarks.
    remarks: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--options", default="", help="options of the pass")
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    parser.add_argument(
        "--instructions",
        action="store_true",
        help="count instructions with valgrind, which no other load disturbs",
    )


def measure_once(job: Job, counts_instructions: bool) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = [toolchain.find(job.program), *job.flags]
        command += FLAGS * (job.program == "polyperfect-opt")
        for number, text in enumerate(job.inputs):
            command.append(f"{folder}/{number}.mlir")
            Path(command[-1]).write_text(text, encoding="utf-8")
        if counts_instructions:
            counter = ["--tool=callgrind", f"--callgrind-out-file={folder}/profile"]
            command = ["valgrind", *counter, *command]
        with open(folder / "out", "w") as out, open(folder / "log", "w") as log:
            process = subprocess.Popen(command, stdout=out, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output, messages = ((folder / name).read_text() for name in ("out", "log"))
    # The validator's status for "unknown" is 3.
    if process.returncode not in (0, 3):
        raise toolchain.ToolError(f"{' '.join(command)} failed:\n{messages[:4000]}")
    work = usage.ru_utime + usage.ru_stime
    if counts_instructions:
        work = int(re.findall(r"Collected : (\d+)", messages)[-1])
    return Cost(work, usage.ru_maxrss / 1024, output, messages.count(": remark: "))


def measure(jobs: list[Job], arguments: argparse.Namespace) -> list[Cost]:
    """Takes turns between the jobs, and returns the best run of each."""
    idle = [Job([EMPTY] * len(job.inputs), job.flags, job.program) for job in jobs]
    rounds = [
        [measure_once(job, arguments.instructions) for job in jobs + idle]
        for _ in range(1 if arguments.instructions else arguments.repeats)
    ]
    best = [min(costs) for costs in zip(*rounds)]
    return [
        Cost(full.work - start.work, full.peak_megabytes, full.output, full.remarks)
        for full, start in zip(best, best[len(jobs) :])
    ]


def spell(cost: Cost, arguments: argparse.Namespace) -> str:
    if arguments.instructions:
        return f"{cost.work / 1e6:.0f} million instructions"
    return f"{cost.work:.3f} s"


def ratio(cost: Cost, base: Cost) -> str:
    """A time of a few milliseconds is mostly noise, and gives no ratio."""
    return f"{cost.work / base.work:.1f}x" if base.work > 0.01 else "-"


def join_files(paths: list[Path]) -> str:
    """One module that holds each file once, as a module of its own."""
    texts = dict.fromkeys(path.read_text(encoding="utf-8") for path in paths)
    flags = ["--mlir-print-local-scope"]
    return "".join(toolchain.run("polyperfect-opt", flags, text) for text in texts)
