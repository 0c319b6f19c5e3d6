"""The verdicts of --affine-perfection-legality; see docs/schemas/legality.json."""

import json
from dataclasses import dataclass, field
from typing import Any, Mapping, Optional

from . import _isl
from ._isl import IslObject
from ._programs import Error, File, Location, Pass, Source, read_location


@dataclass(frozen=True)
class Witness:
    """Sizes at which it goes wrong."""

    sizes: Mapping[str, int]
    description: str
    #: For a schedule, the instances whose order is lost, such as "S0[0, 2]".
    source: Optional[str]
    sink: Optional[str]


@dataclass(frozen=True)
class Cause:
    #: "flow", "anti" or "output"; for simple sinking, such as "empty-loop".
    kind: str
    description: str
    location: Optional[Location]
    #: The pairs whose order is lost; for simple sinking, a set of iterations.
    instances: IslObject


@dataclass(frozen=True)
class Legality:
    """True if it is legal for all sizes of the context."""

    #: "legal" or "illegal"; for simple sinking also "may-be-illegal" or "unknown".
    verdict: str
    #: The set of sizes for which it is legal; None if that was not found.
    sizes: Optional[IslObject]
    witness: Optional[Witness]
    causes: list[Cause] = field(repr=False)
    #: The set of sizes that were judged.
    context: Optional[IslObject] = field(repr=False)
    message: str = field(repr=False)
    function: Optional[str] = field(repr=False)
    location: Optional[Location] = field(repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "legal"


def _read_check(check: Mapping[str, Any]) -> Legality:
    def read_set(key: str) -> Optional[IslObject]:
        return _isl.read("Set", check[key]) if check[key] else None

    kind = "Map" if check["subject"] == "schedule" else "Set"
    witness = check["witness"]
    return Legality(
        check["verdict"],
        read_set("legal_sizes"),
        witness
        and Witness(
            witness["sizes"], witness["description"], witness["source"], witness["sink"]
        ),
        [
            Cause(
                cause["kind"],
                cause["description"],
                read_location(cause["location"]),
                _isl.read(kind, cause["instances"]),
            )
            for cause in check["causes"]
        ],
        read_set("context"),
        check["message"],
        check["function"],
        read_location(check["location"]),
    )


def check(source: Source, options: Mapping[str, object]) -> list[Legality]:
    """An illegal schedule is an answer, and any other failure an `Error`."""
    report = File("legality.json")
    step = Pass("affine-perfection-legality", {**options, "report": report})
    output = source.run(step, statuses=(0, 1))
    checks = json.loads(output.files.get(report.name, "{}")).get("checks", [])
    if output.status != 0 and {one["verdict"] for one in checks} != {"illegal"}:
        raise Error(output.stderr)
    return [_read_check(one) for one in checks]
