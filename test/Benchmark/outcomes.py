"""Reports what becomes of the files in a folder: a table row for each pass.

A file is perfect if no nest of it has an obstacle or is left as unprofitable, and
proved if each function that changed is. Trips and cycles are the cost model's
estimates for the output over those for the input, as a geometric mean over the files
that have them.
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Optional

import toolchain

PLAIN_PASS = "--affine-loop-perfection"


@dataclass(frozen=True)
class Outcome:
    is_changed: bool
    is_perfect: bool
    verdicts: set[str]
    trips: Optional[float]
    cycles: Optional[float]


def growth(nests: list[dict[str, Any]], measure: str) -> Optional[float]:
    costs = [
        nest["estimates"][side]
        for nest in nests
        if nest["inside"] is None
        for side in ("before", "after")
    ]
    if not costs or not all(cost and cost[measure] for cost in costs):
        return None
    counts: list[float] = [cost[measure] for cost in costs]
    return sum(counts[1::2]) / sum(counts[::2])


def run(path: Path, flag: str) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.json"
        flag += f"{' ' if '=' in flag else '='}validate report={report}"
        flags = [str(path), flag, "--allow-unregistered-dialect"]
        done = toolchain.attempt("polyperfect-opt", flags, "")
        if not report.exists():
            raise toolchain.ToolError(f"no report on {path}:\n{done.stderr[:4000]}")
        functions = json.loads(report.read_text(encoding="utf-8"))["functions"]
    nests = [nest for function in functions for nest in function["nests"]]
    verdicts = {function["verdict"] for function in functions} - {None}
    is_perfect = done.returncode == 0 and not any(
        nest["obstacles"] or nest["decision"] == "unprofitable" for nest in nests
    )
    trips, cycles = growth(nests, "trips"), growth(nests, "cycles")
    return Outcome(bool(verdicts), is_perfect, verdicts, trips, cycles)


def mean(ratios: list[Optional[float]]) -> str:
    known = [ratio for ratio in ratios if ratio]
    return f"{geometric_mean(known):.2f}" if known else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="its .mlir files, at any depth")
    parser.add_argument(
        "--run",
        action="append",
        metavar="TEXT",
        help="options of the pass, or a pipeline's flag; may be repeated",
    )
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.rglob("*.mlir"))
    if not paths:
        parser.error(f"no .mlir file in {arguments.folder}")
    print("| Run | Files | Perfect | Changed | Proved | Refuted | Trips | Cycles |")
    print("|---|---|---|---|---|---|---|---|")
    for text in arguments.run or [""]:
        flag = text if text.startswith("--") else f"{PLAIN_PASS}={text}"
        outcomes = [run(path, flag) for path in paths]
        cells = [
            text or "default",
            len(outcomes),
            sum(outcome.is_perfect for outcome in outcomes),
            sum(outcome.is_changed for outcome in outcomes),
            sum(outcome.verdicts == {"proved"} for outcome in outcomes),
            sum("refuted" in outcome.verdicts for outcome in outcomes),
            mean([outcome.trips for outcome in outcomes]),
            mean([outcome.cycles for outcome in outcomes]),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
