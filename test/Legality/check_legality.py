"""Checks --affine-perfection-legality against natively running the sunk bands.

A sunk band must compute the same outside its failing set, and differ at a witness.
"""

import argparse
import collections
import ctypes
import ctypes.util
import re
import subprocess
import sys
from pathlib import Path

import random_nests
import toolchain
from native import Outcomes, execute
from same_result import find_difference
from sink_text import sink

REMARK = re.compile(r"^<stdin>:(\d+):\d+: remark: (.*)", re.MULTILINE)
FUNCTION = re.compile(r"^  func\.func [^\n]*{\n.*?^  }\n", re.MULTILINE | re.DOTALL)
VERDICT = re.compile(r"illegal for (.*?); (?:witness (.*?): )?")
SIZE = re.compile(r"(arg\d+) ?= ?(-?\d+)")

isl = ctypes.CDLL(ctypes.util.find_library("isl"))
isl.isl_ctx_alloc.restype = isl.isl_set_read_from_str.restype = ctypes.c_void_p
context = ctypes.c_void_p(isl.isl_ctx_alloc())


def may_contain(sizes: str, inputs: str) -> bool:
    if sizes == "all sizes":
        return True
    values = SIZE.findall(inputs)
    point = f"[{', '.join(name for name, _ in values)}] -> {{ : true"
    point += "".join(f" and {name} = {value}" for name, value in values) + " }"
    sets = [isl.isl_set_read_from_str(context, t.encode()) for t in (sizes, point)]
    assert all(sets), sizes
    return bool(isl.isl_set_is_disjoint(*map(ctypes.c_void_p, sets)) == 0)


def specialize(function: str, name: str, witness: str) -> str:
    header, body = function.split("\n", 1)
    header = re.sub(r"(private )?@[\w$.]+", f"@{name}", header, count=1)
    arguments = re.findall(r"(%\w+): (\w+)", header)
    for size, value in SIZE.findall(witness):
        argument, type = arguments[int(size[3:])]
        header = header.replace(f"{argument}:", f"{argument}_unused:")
        body = f"{argument} = arith.constant {value} : {type}\n{body}"
    return f"{header}\n{body}\n"


def keep_if_called(function: str, module: str) -> str:
    callee = re.findall(r"@[\w$.]+\(", function)[0]
    private = function.replace("func.func @", "func.func private @")
    return private if f"call {callee}" in module else ""


def judge(remark: str, name: str, before: Outcomes, after: Outcomes) -> str:
    verdict = VERDICT.search(remark)
    defined = {k: v for k, v in before[name].items() if not v.startswith("trap")}
    failing = [k for k, v in defined.items() if find_difference({k: v}, after[name])]
    for inputs in failing:
        if not verdict or not may_contain(verdict[1], inputs):
            return f"WRONG: differs outside the failing set, in {inputs}"
    if not defined:
        return "not run"
    if not verdict:
        return "legal"
    if "may be" in remark:
        return "may be illegal, and differs" if failing else "may be illegal"
    name += "_witness"
    if all(outcome.startswith("trap") for outcome in before[name].values()):
        return "not run"
    differs = find_difference(before[name], after[name])
    return "illegal" if differs else "WRONG: the same at the witness"


def check(module: str, distinct_args: bool) -> list[tuple[str, str]]:
    """Returns the function and the outcome of each band that is not perfect."""
    flags = ["--mlir-print-local-scope", "--mlir-print-unique-ssa-ids"]
    module = toolchain.run("mlir-opt", flags, module)
    option = f"--affine-perfection-legality=distinct-args={int(distinct_args)}"
    command = [toolchain.find("polyperfect-opt"), option]
    done = subprocess.run(command, input=module, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    remarks = {int(line) - 1: text for line, text in REMARK.findall(done.stderr)}

    results, bands, originals, sunk = [], [], "", ""
    for function in FUNCTION.finditer(module):
        lines = function[0].splitlines()
        label = re.findall(r"@[\w$.]+", lines[0])[0]
        for start in range(len(lines)):
            line = module.count("\n", 0, function.start()) + start
            remark = remarks.get(line, "already perfect")
            if "cannot tell" in remark:
                results.append((label, "cannot tell"))
            elif "already perfect" not in remark:
                bands.append((label, remark, f"band{line}"))
                variants = {"": ""}
                if "is illegal" in remark and (verdict := VERDICT.search(remark)):
                    variants["_witness"] = verdict[2] or ""
                for suffix, witness in variants.items():
                    name = f"band{line}{suffix}"
                    originals += specialize(function[0], name, witness)
                    sunk += specialize(sink(lines, start), name, witness)
    if bands:
        rest = FUNCTION.sub(
            lambda function: keep_if_called(function[0], module), module
        )
        rest = rest[: rest.rindex("}")]
        before, after = (
            execute(f"{rest}{f}}}", distinct_args) for f in (originals, sunk)
        )
        results += [
            (f, judge(remark, name, before, after)) for f, remark, name in bands
        ]
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    random_nests.add_arguments(parser)
    parser.add_argument("files", nargs="*", type=Path, help="in place of random nests")
    parser.add_argument("--distinct-args", action="store_true")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    modules = {f"{path}: ": path.read_text() for path in arguments.files} or {
        "": random_nests.generate_module(seeds, arguments.trees)
    }
    counts: collections.Counter[str] = collections.Counter()
    for source, module in modules.items():
        try:
            results = check(module, arguments.distinct_args)
        except toolchain.ToolError as error:
            print(f"{source}not run: {error}")
            continue
        for function, outcome in results:
            counts[outcome.split(":")[0]] += 1
            if outcome not in ("legal", "illegal"):
                print(f"{source}{function}: {outcome}")
    print("; ".join(f"{outcome}: {count}" for outcome, count in sorted(counts.items())))
    return int("WRONG" in counts or not counts)


if __name__ == "__main__":
    sys.exit(main())
