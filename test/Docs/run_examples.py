"""Runs the examples in Markdown files. A comment marks each code block to check.

<!-- example: FLAGS -->  The block goes through polyperfect-opt with FLAGS.
<!-- output -->          The block is the same IR as the last result, up to the names
                         of values and the layout.
<!-- file: PATH -->      The block is the text of PATH, from the page's folder.
<!-- commands -->        Each `$ ` line of the block runs, and prints the lines below
                         it. `...` stands for any text, and a last line
                         `[exit status N]` for a failure. The commands of a page share
                         one copy of docs/examples, which is their folder.
<!-- python -->          The block passes doctest, in that folder.
<!-- commands: needs NAME -->  Either of the last two, if NAME is a program or a module
                         of python3.
"""

import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Optional

import toolchain
from toolchain import ToolError

MARKER = re.compile(
    r"^<!-- (?P<kind>example|output|file|commands|python)(?::(?P<argument>.*?))? -->$"
    r"(?:\s*^```\w*\n(?P<code>(?s:.*?))^```$)?",
    re.MULTILINE,
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)")


def require_equal(documented: str, actual: str, what: str) -> None:
    changes = difflib.unified_diff(
        documented.splitlines(),
        actual.splitlines(),
        "documented",
        "actual",
        lineterm="",
    )
    if difference := "\n".join(changes):
        raise ToolError(f"{what} is out of date\n{difference}")


def normalize(code: str) -> str:
    flags = ["--allow-unregistered-dialect", "--mlir-print-local-scope"]
    return toolchain.run("polyperfect-opt", flags, code)


def prose(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    return re.sub(r"^```.*?^```$", "", text, flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in LINK.finditer(re.sub(r"`[^`\n]*`", "", prose(page))):
        target = page.parent / link[1] if link[1] else page
        if not target.exists() or (link[2] and link[2] not in anchors(target)):
            broken.append(link[0][2:-1])
    return broken


class PageRunner:
    def __init__(self, page: Path, folder: Path) -> None:
        self.page = page
        self.folder = folder
        self.result: Optional[str] = None
        shutil.copytree(toolchain.SOURCE_DIR / "docs/examples", folder)

    def shell(self, command: str) -> str:
        programs = [toolchain.find(name) for name in ("polyperfect-opt", "mlir-opt")]
        path = [str(Path(program).resolve().parent) for program in programs]
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env={**os.environ, "PATH": os.pathsep.join([*path, os.environ["PATH"]])},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        status = f"[exit status {done.returncode}]" if done.returncode else ""
        return re.sub(r"\s*\n", "\n", done.stdout + status).strip()

    def has(self, name: str) -> bool:
        return not self.shell(f"type {name} &> /dev/null || python3 -c 'import {name}'")

    def run_commands(self, code: str) -> None:
        if not code.startswith("$ "):
            raise ToolError("the block starts with no command")
        for command, shown in COMMAND.findall(code):
            shown, actual = re.sub(r"\s*\n", "\n", shown).strip(), self.shell(command)
            pattern = ".*".join(map(re.escape, shown.split("...")))
            hides_failure = "[exit status" in actual and "[exit status" not in shown
            if hides_failure or not re.fullmatch(pattern, actual, re.DOTALL):
                require_equal(shown, actual, f"the output of `{command}`")

    def run_python(self, code: str) -> None:
        (self.folder / "session.txt").write_text(code, encoding="utf-8")
        package = shlex.quote(str(toolchain.SOURCE_DIR / "python"))
        doctest = f"PYTHONPATH={package} python3 -m doctest -o ELLIPSIS session.txt"
        if failures := self.shell(doctest):
            raise ToolError(failures)

    def check(self, kind: str, argument: str, code: Optional[str]) -> str:
        previous, self.result = self.result, None
        if code is None:
            raise ToolError("no code block follows this comment")
        if kind == "example":
            self.result = toolchain.run("polyperfect-opt", shlex.split(argument), code)
        elif kind == "output":
            if previous is None:
                raise ToolError("this output follows no example that ran")
            require_equal(normalize(code), normalize(previous), "the output")
        elif kind == "file":
            text = (self.page.parent / argument).read_text(encoding="utf-8")
            require_equal(code, text, f"the copy of {argument}")
        elif argument and not self.has(argument.split()[-1]):
            return "skipped"
        elif kind == "python":
            self.run_python(code)
        else:
            self.run_commands(code)
        return "ok"


def count_failures(page: Path) -> int:
    text = page.read_text(encoding="utf-8")
    errors = [f"{page}: error: broken link: {link}" for link in broken_links(page)]
    print(*errors, sep="\n", end="\n" * bool(errors))
    failures = len(errors)
    with tempfile.TemporaryDirectory() as scratch:
        runner = PageRunner(page, Path(scratch) / "examples")
        for marker in MARKER.finditer(text):
            line = text.count("\n", 0, marker.start()) + 1
            argument = (marker["argument"] or "").strip()
            try:
                outcome = runner.check(marker["kind"], argument, marker["code"])
            except (OSError, ToolError) as error:
                outcome = f"error: {error}"
                failures += 1
            print(f"{page}:{line}: {outcome}")
    return failures


if __name__ == "__main__":
    sys.exit(sum(count_failures(Path(name)) for name in sys.argv[1:]) > 0)
