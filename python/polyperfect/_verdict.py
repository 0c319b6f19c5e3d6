"""The answers of polyperfect-validate; see docs/schemas/verdict.json."""

import json
from dataclasses import dataclass, field
from typing import Any, Mapping

from ._programs import File, run, to_flags


@dataclass(frozen=True)
class Verdict:
    """True if every function is proved."""

    #: "proved", "refuted" or "unknown".
    answer: str
    #: For each function that is not proved, why.
    reasons: Mapping[str, str]
    #: The entries of the file, with bounds and counterexamples.
    functions: list[dict[str, Any]] = field(repr=False)

    def __bool__(self) -> bool:
        return self.answer == "proved"


def validate(before: File, after: bytes, options: Mapping[str, object]) -> Verdict:
    arguments = [before, File("after.mlir", after), *to_flags(options)]
    output = run("polyperfect-validate", [*arguments, "--json"], statuses=(0, 1, 3))
    answers = json.loads(output.stdout)
    functions = answers["functions"]
    reasons = {one["name"]: one["reason"] for one in functions if "reason" in one}
    return Verdict(answers["verdict"], reasons, functions)
