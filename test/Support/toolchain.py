"""Finds and runs the programs of one build.

The build is the folder `build`, unless POLYPERFECT_BUILD_DIR names another.
"""

import json
import os
import subprocess
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("POLYPERFECT_BUILD_DIR", SOURCE_DIR / "build"))


class ToolError(Exception):
    """A program failed, or was given something that it cannot handle."""


def find(name: str) -> str:
    if name.startswith("polyperfect-"):
        return str(BUILD_DIR / "bin" / name)
    paths: dict[str, str] = json.loads((BUILD_DIR / "test/toolchain.json").read_text())
    return paths.get(name, f"{paths['llvm-tools']}/{name}")


def run(name: str, flags: list[str], text: str) -> str:
    """Pipes `text` through a program."""
    done = subprocess.run(
        [find(name), *flags], input=text, capture_output=True, encoding="utf-8"
    )
    if done.returncode != 0:
        command = " ".join([name, *flags])
        raise ToolError(
            f"{command} ended with {done.returncode}:\n{done.stderr[:4000]}"
        )
    return done.stdout
