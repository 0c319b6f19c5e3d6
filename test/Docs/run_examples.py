"""Runs the examples in Markdown files.

An `mlir` block after `<!-- example: FLAGS -->` goes through polyperfect-opt with
FLAGS. A later `mlir` block after `<!-- output -->` must be the same IR as the
result, up to the names of values and the layout.
"""

import difflib
import re
import shlex
import sys
from pathlib import Path
from typing import Optional

import toolchain
from toolchain import ToolError

MARKER = re.compile(
    r"^<!-- (?:example:(?P<flags>.*?)|output) -->$"
    r"(?:\s*^```mlir\n(?P<code>(?s:.*?))^```$)?",
    re.MULTILINE,
)


def normalize(code: str) -> list[str]:
    flags = ["--allow-unregistered-dialect", "--mlir-print-local-scope"]
    return toolchain.run("polyperfect-opt", flags, code).splitlines()


def check_output(expected: str, result: Optional[str]) -> None:
    if result is None:
        raise ToolError("this output follows no example that ran")
    changes = difflib.unified_diff(
        normalize(expected), normalize(result), "documented", "actual", lineterm=""
    )
    if difference := "\n".join(changes):
        raise ToolError(f"the output is out of date\n{difference}")


def count_failures(page: Path) -> int:
    text = page.read_text(encoding="utf-8")
    failures = 0
    result = None
    for marker in MARKER.finditer(text):
        line = text.count("\n", 0, marker.start()) + 1
        previous, result = result, None
        try:
            if marker["code"] is None:
                raise ToolError("no mlir block follows this comment")
            if marker["flags"] is None:
                check_output(marker["code"], previous)
            else:
                flags = shlex.split(marker["flags"])
                result = toolchain.run("polyperfect-opt", flags, marker["code"])
            print(f"{page}:{line}: ok")
        except ToolError as error:
            print(f"{page}:{line}: error: {error}")
            failures += 1
    return failures


if __name__ == "__main__":
    sys.exit(sum(count_failures(Path(name)) for name in sys.argv[1:]) > 0)
