"""Finds the programs and runs them."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Collection, Mapping, NamedTuple, Optional, Sequence

_DIAGNOSTIC = re.compile(
    r"^(?:(?P<file>\S.*?):(?P<line>\d+):(?P<column>\d+): |\S+: )?"
    r"(?P<severity>error|warning|remark|note): (?P<message>.*)",
    re.MULTILINE,
)


class Location(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


def read_location(place: Optional[Mapping[str, Any]]) -> Optional[Location]:
    return Location(place["file"], place["line"], place["column"]) if place else None


class Diagnostic(NamedTuple):
    #: "error", "warning", "remark" or "note".
    severity: str
    message: str
    location: Optional[Location]

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location else ""
        return f"{place}{self.severity}: {self.message}"


def _read_diagnostics(text: str) -> list[Diagnostic]:
    return [
        Diagnostic(
            one["severity"],
            one["message"],
            Location(one["file"], int(one["line"]), int(one["column"]))
            if one["file"]
            else None,
        )
        for one in _DIAGNOSTIC.finditer(text)
    ]


class Error(Exception):
    """A program failed, or was not found. The text is all that it reported."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return _read_diagnostics(str(self))


class PolyPerfectWarning(UserWarning):
    """A program warned, as of a guard that it rejected."""


def find(program: str) -> str:
    """Looks on PATH, in the prefix of this package, and in a checkout's build."""
    home = Path(__file__).resolve().parent
    prefixes = [*home.parents][:4]
    folders = [*(prefix / "bin" for prefix in prefixes), home.parents[1] / "build/bin"]
    path = shutil.which(program) or shutil.which(
        program, path=os.pathsep.join(map(str, folders))
    )
    if path is None:
        raise Error(f"error: {program} is neither on PATH nor beside {home}")
    return path


@dataclass(frozen=True)
class File:
    """An argument or an option that stands for a file in a temporary folder."""

    name: str
    #: None for one that the program writes.
    content: Optional[bytes] = field(default=None, repr=False)

    @staticmethod
    def of_json(name: str, value: object) -> "File":
        return File(name, json.dumps(value).encode())


@dataclass(frozen=True)
class Pass:
    """The flag of a pass. `a_b=True` among the options stands for `a-b=true`."""

    name: str
    options: Mapping[str, object]


@dataclass(frozen=True)
class Output:
    status: int
    stdout: str
    stderr: str
    #: Those that were written, by their names.
    files: Mapping[str, str]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return _read_diagnostics(self.stderr)

    def warn(self) -> None:
        for one in self.diagnostics:
            if one.severity == "warning":
                warnings.warn(str(one), PolyPerfectWarning, stacklevel=3)


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (list, tuple)):
        return ",".join(map(_spell, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def to_flags(options: Mapping[str, object]) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={_spell(value)}"
        for name, value in options.items()
        if value is not None
    ]


def _quote(text: str) -> str:
    """As the value of an option of a pass, whose syntax has no escapes."""
    if not re.search(r"""[\s'"{}]""", text):
        return text
    for quote in "'\"":
        if quote not in text:
            return quote + text + quote
    raise ValueError(f"an option cannot hold both kinds of quotes: {text}")


class _Workspace:
    """Gives each file a folder of its own, so that it can keep any name."""

    def __init__(self, root: str) -> None:
        self.root = Path(root)
        self.paths: list[tuple[File, Path]] = []

    def spell(self, value: object) -> str:
        if isinstance(value, Pass):
            return f"--{value.name}=" + " ".join(
                f"{name.replace('_', '-')}={_quote(self.spell(own))}"
                for name, own in value.options.items()
                if own is not None
            )
        if not isinstance(value, File):
            return _spell(value)
        path = self.root / str(len(self.paths)) / value.name
        path.parent.mkdir()
        if value.content is not None:
            path.write_bytes(value.content)
        self.paths.append((value, path))
        return str(path)

    def decode(self, output: bytes) -> str:
        """The text, in which the files have just their names."""
        folder = re.escape(str(self.root) + os.sep) + r"\d+" + re.escape(os.sep)
        return re.sub(folder, "", output.decode(errors="replace"))

    def read_outputs(self) -> dict[str, str]:
        return {
            file.name: self.decode(path.read_bytes())
            for file, path in self.paths
            if file.content is None and path.exists()
        }


def run(
    program: str, arguments: Sequence[object], statuses: Collection[int] = (0,)
) -> Output:
    """Raises `Error` unless the program exits with one of `statuses`."""
    with tempfile.TemporaryDirectory(prefix="polyperfect-") as root:
        workspace = _Workspace(root)
        done = subprocess.run(
            [find(program), *map(workspace.spell, arguments)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        output = Output(
            done.returncode,
            workspace.decode(done.stdout),
            workspace.decode(done.stderr).strip(),
            workspace.read_outputs(),
        )
    if output.status not in statuses:
        raise Error(output.stderr or f"error: {program} ended with {output.status}")
    return output


@dataclass(frozen=True)
class Source:
    """A module as it was when it was loaded, and the flags to read it with."""

    file: File
    flags: Sequence[str]

    def run(self, step: Pass, statuses: Collection[int] = (0,)) -> Output:
        quiet = "--mlir-print-op-on-diagnostic=false"
        return run("polyperfect-opt", [self.file, quiet, *self.flags, step], statuses)
