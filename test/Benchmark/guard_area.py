"""Compares the report's estimate of the guards' area with what Yosys makes of them.

Each nest's `affine.if` conditions become one module, at 32 bits, for an iCE40.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import toolchain

CONDITION = re.compile(r"affine\.if affine_set<.*? : \((.*?)\)>\((.*?)\)(?:\[(.*?)\])?")


def to_comparison(constraint: str) -> str:
    """With each term on the side where it is positive, as the estimate has it."""
    if "(" in constraint or "div" in constraint or "mod" in constraint:
        raise SystemExit(f"a guard with a division is not supported: {constraint}")
    total, relation = constraint[: -len(" >= 0")], constraint[-len(">= 0") : -2]
    sides: tuple[list[str], list[str]] = ([], [])
    for term in total.replace(" - ", " + -").split(" + "):
        if term == "-1" and relation == ">=":
            relation = ">"
        else:
            sides["-" in term].append(term.replace("-", ""))
    left, right = (" + ".join(side) or "0" for side in sides)
    return f"({left} {relation} {right})"


def to_module(name: str, nest: str) -> str:
    ports: dict[str, str] = {}
    outputs = []
    for constraints, dims, symbols in CONDITION.findall(nest):
        for letter, operands in ("d", dims), ("s", symbols):
            for position, value in enumerate(re.findall(r"%[\w#]+", operands)):
                port = ports.setdefault(value, f"v{len(ports)}")
                constraints = re.sub(rf"\b{letter}{position}\b", port, constraints)
        outputs.append(" && ".join(map(to_comparison, constraints.split(", "))))
    inputs = "".join(f"input signed [31:0] {port}, " for port in ports.values())
    return (
        f"module {name}({inputs}output [{len(outputs) - 1}:0] holds);\n"
        f"assign holds = {{{', '.join(outputs)}}};\nendmodule\n"
    )


def synthesize(output: str, folder: Path) -> int:
    """The look-up tables of the nests in `output`, which share nothing."""
    tables = 0
    for nest in re.split(r"^ {4}\S.*affine\.for|^ {4}affine\.for", output, flags=re.M):
        if CONDITION.search(nest):
            (folder / "nest.v").write_text(to_module("nest", nest))
            command = ["yosys", "-p", "synth_ice40", "nest.v"]
            log = subprocess.check_output(command, cwd=folder, text=True)
            tables += int(["0", *re.findall(r"SB_LUT4 +(\d+)", log)][-1])
    return tables


def measure(file: Path, options: str) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        flags = [
            f"--affine-loop-perfection={options} report={report}",
            "--mlir-print-local-scope",
        ]
        output = toolchain.run("polyperfect-opt", flags, file.read_text())
        estimate = sum(
            perfect["guard_area"]
            for function in json.loads(report.read_text())["functions"]
            for nest in function["nests"]
            for perfect in nest["perfect_nests"]
        )
        return round(estimate), synthesize(output, Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--options", default="", help="of the pass")
    arguments = parser.parse_args()
    areas = [measure(file, arguments.options) for file in arguments.files]
    errors = [abs(ours / theirs - 1) for ours, theirs in areas if theirs]
    print("| Estimate | Yosys | Mean error for a file |\n|---|---|---|")
    print(
        f"| {sum(ours for ours, _ in areas)} | {sum(theirs for _, theirs in areas)}"
        f" | {sum(errors) / max(len(errors), 1):.0%} |"
    )


if __name__ == "__main__":
    main()
