"""Finds and runs the programs of one build.

The build is the folder `build`, unless POLYPERFECT_BUILD_DIR names another.
"""

import functools
import json
import os
import subprocess
from pathlib import Path
from typing import Optional

SOURCE_DIR = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("POLYPERFECT_BUILD_DIR", SOURCE_DIR / "build"))


class ToolError(Exception):
    """A program failed, or was given something that it cannot handle."""


def find(name: str) -> str:
    if name.startswith("polyperfect-"):
        return str(BUILD_DIR / "bin" / name)
    paths: dict[str, str] = json.loads((BUILD_DIR / "test/toolchain.json").read_text())
    return paths.get(name, f"{paths['llvm-tools']}/{name}")


def attempt(
    name: str, flags: list[str], text: str, seconds: Optional[int] = None
) -> "subprocess.CompletedProcess[str]":
    """Pipes `text` through a program, which may fail but must end in time."""
    try:
        return subprocess.run(
            [find(name), *flags],
            input=text,
            capture_output=True,
            encoding="utf-8",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise ToolError(f"{name} did not end within {seconds} s") from error


def run(name: str, flags: list[str], text: str) -> str:
    """Pipes `text` through a program, which must succeed."""
    done = attempt(name, flags, text)
    if done.returncode != 0:
        command = " ".join([name, *flags])
        raise ToolError(
            f"{command} ended with {done.returncode}:\n{done.stderr[:4000]}"
        )
    return done.stdout


@functools.cache
def has_remark_filters() -> bool:
    """MLIR 19 has none."""
    return "--remarks-filter" in run("polyperfect-opt", ["--help"], "")
