"""A module of MLIR, and its scops."""

import json
import os
from pathlib import Path
from typing import Any, Mapping, Optional, Sequence, Union

from . import _isl, _legality, _verdict
from ._isl import IslObject
from ._legality import Legality
from ._programs import Diagnostic, File, Location, Pass, Source, read_location
from ._result import GuardStrategy, Result, answer_guards, select_promises
from ._verdict import Verdict


class Scop:
    """The polyhedral model of one nest; see docs/schemas/scops.json."""

    def __init__(self, kernel: "Kernel", entry: Mapping[str, Any]) -> None:
        sizes = _isl.name_sizes(entry["parameters"])

        def read(kind: str, key: str) -> IslObject:
            return _isl.read(kind, _isl.rename(entry[key], sizes))

        self._kernel = kernel
        #: Such as "gemm#0".
        self.name: str = entry["name"]
        self.location: Optional[Location] = read_location(entry["location"])
        self.context: IslObject = read("Set", "context")
        self.domain: IslObject = read("UnionSet", "domain")
        self.schedule: IslObject = read("Schedule", "schedule")
        self.reads: IslObject = read("UnionMap", "reads")
        self.writes: IslObject = read("UnionMap", "writes")
        self.dependences: IslObject = read("UnionMap", "dependences")
        #: The names of the operations of each statement.
        self.statements: dict[str, list[str]] = {
            one["name"]: one["operations"] for one in entry["statements"]
        }
        #: The SSA value, or the definition, that each parameter stands for.
        self.sizes: dict[str, str] = {
            sizes[one["name"]]: one["value"]
            if one["value"].startswith("%")
            else _isl.rename(one["value"], sizes)
            for one in entry["parameters"]
        }
        self.arrays: dict[str, str] = {
            one["name"]: one["value"] for one in entry["arrays"]
        }

    def legal_sizes(self, schedule: IslObject) -> Legality:
        """Judges a tree or a union map. One that is malformed is an `Error`."""
        options = dict(self._kernel._options, schedule=_to_file({self: schedule}))
        return _legality.check(self._kernel._source, options)[0]

    def __repr__(self) -> str:
        return f"<Scop {self.name}: {self.domain}>"


def _to_file(schedules: Mapping[Any, IslObject]) -> File:
    scops = [
        {"name": scop.name if isinstance(scop, Scop) else scop, "schedule": str(own)}
        for scop, own in schedules.items()
    ]
    return File.of_json("schedules.json", {"format_version": 1, "scops": scops})


def _to_option(schedule: object) -> object:
    if isinstance(schedule, Mapping):
        return _to_file(schedule)
    if isinstance(schedule, os.PathLike):
        return os.path.abspath(schedule)
    if schedule is None or "[" not in str(schedule):
        return schedule
    return File("schedule.isl", str(schedule).encode())


class Kernel:
    """What `load` gives. Its promises hold in every later call."""

    def __init__(self, source: Source, options: Mapping[str, object]) -> None:
        self._source, self._options = source, options
        file = File("scops.json")
        output = source.run(Pass("affine-export-scops", {**options, "file": file}))
        #: One for each nest of `affine.for` that has a model.
        self.scops: list[Scop] = [
            Scop(self, entry) for entry in json.loads(output.files[file.name])["scops"]
        ]
        #: Each other nest has a remark here.
        self.diagnostics: list[Diagnostic] = output.diagnostics
        self.mlir: str = output.stdout

    def perfect(
        self,
        *,
        schedule: object = None,
        guards: Union[str, "os.PathLike[str]", GuardStrategy, None] = None,
        baseline: Optional[str] = None,
        pipeline: Optional[str] = None,
        **options: object,
    ) -> Result:
        """Runs --affine-loop-perfection, or --perfect-for-`pipeline`.

        `options` are those of the pass, such as `tile_sizes=[32, 8]`. `schedule` may
        also be the tree or union map of the only nest, or a dict of those by scop.
        `guards` may also be a function; the strategy `baseline` then poses the
        problems. A wrong answer is replaced, with a `PolyPerfectWarning`.
        """
        if "report" in options:
            raise TypeError("the report is in Result.report and Result.html")
        if baseline is not None and not callable(guards):
            raise TypeError("baseline needs a function for guards")
        name = f"perfect-for-{pipeline}" if pipeline else "affine-loop-perfection"
        options = {**self._options, **options, "schedule": _to_option(schedule)}
        chosen: object = guards
        if callable(guards):
            posing = Pass(name, {**options, "guards": baseline})
            chosen = answer_guards(self._source, posing, guards)
        result = Result(self._source, Pass(name, {**options, "guards": chosen}))
        result._output.warn()
        return result

    def check_sinking(self) -> list[Legality]:
        """For each band, whether simple sinking is legal."""
        return _legality.check(self._source, self._options)

    def validate(
        self, after: Union[str, "os.PathLike[str]"], **options: object
    ) -> Verdict:
        """Compares it with what another tool made of it: text, or a `pathlib.Path`.

        `options` are flags of polyperfect-validate.
        """
        text = after.encode() if isinstance(after, str) else Path(after).read_bytes()
        promises = select_promises(self._options)
        return _verdict.validate(self._source.file, text, {**promises, **options})

    def __repr__(self) -> str:
        names = ", ".join(scop.name for scop in self.scops) or "no scops"
        return f"<Kernel {self._source.file.name}: {names}>"


def loads(
    text: Union[str, bytes],
    *,
    distinct_args: bool = False,
    assume: Optional[IslObject] = None,
    max_operations: Optional[int] = None,
    flags: Sequence[str] = (),
    name: str = "kernel.mlir",
) -> Kernel:
    """Reads a module from text or bytecode. Messages call it `name`.

    `assume` is a condition or a set of sizes. `flags` go to polyperfect-opt, as
    "--allow-unregistered-dialect".
    """
    content = text.encode() if isinstance(text, str) else text
    options = {
        "distinct_args": distinct_args,
        "assume": assume,
        "max_operations": max_operations,
    }
    return Kernel(Source(File(Path(name).name, content), tuple(flags)), options)


def load(
    path: Union[str, "os.PathLike[str]"],
    *,
    distinct_args: bool = False,
    assume: Optional[IslObject] = None,
    max_operations: Optional[int] = None,
    flags: Sequence[str] = (),
) -> Kernel:
    """`loads`, of a file. It is read once, so a later edit changes nothing."""
    return loads(
        Path(path).read_bytes(),
        distinct_args=distinct_args,
        assume=assume,
        max_operations=max_operations,
        flags=flags,
        name=os.fspath(path),
    )
