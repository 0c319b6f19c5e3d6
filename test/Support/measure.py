"""Measures whole runs of polyperfect-opt, for the benchmarks."""

import os
import subprocess
import tempfile
from dataclasses import dataclass

import toolchain


@dataclass(frozen=True, order=True)
class Cost:
    # Processor time, which other work on the machine disturbs least.
    seconds: float
    peak_megabytes: float
    # Declining a nest is cheap, so a figure is suspect where there are remarks.
    remarks: int


def measure_once(module: str, flags: list[str]) -> Cost:
    with tempfile.NamedTemporaryFile("w") as source, tempfile.TemporaryFile() as log:
        source.write(module)
        source.flush()
        command = [toolchain.find("polyperfect-opt"), source.name, *flags]
        command += ["--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        messages = log.read().decode(errors="replace")
    if process.returncode != 0:
        raise toolchain.ToolError(f"{' '.join(command)} failed:\n{messages[:4000]}")
    seconds = usage.ru_utime + usage.ru_stime
    return Cost(seconds, usage.ru_maxrss / 1024, messages.count(": remark: "))


def measure(jobs: list[tuple[str, list[str]]], repeats: int) -> list[Cost]:
    """Takes turns between the jobs, and returns the fastest run of each."""
    rounds = [[measure_once(*job) for job in jobs] for _ in range(repeats)]
    return [min(costs) for costs in zip(*rounds)]
