"""check_counts.py REPORT

Runs the loops of a JSON report point by point. The counts of each sample must be
those of the run, each statement must run as often as it did in the input, and
its guard must hold just where it has to run.
"""

import json
import re
import sys
from collections import Counter
from fractions import Fraction
from functools import cache
from math import floor
from pathlib import Path
from types import CodeType
from typing import Any, Iterator

Point = dict[str, int]
MAX_ITERATIONS = 1500


@cache
def translate(text: str) -> CodeType:
    """From isl's syntax. Of a set, only the condition is kept."""
    text = re.sub(r".* : (.*) }", r"\1", text)
    text = re.sub(r"/(\d+)", r"/Fraction(\1)", text)
    for old, new in {" mod ": " % ", " = ": " == ", "true": "1", "false": "0"}.items():
        text = text.replace(old, new)
    code: CodeType = compile(text, "report", "eval")
    return code


def evaluate(text: str, point: Point) -> int:
    return int(eval(translate(text), {"floor": floor, "Fraction": Fraction}, point))


def run(loops: list[Any], point: Point) -> Iterator[Point]:
    if not loops:
        yield point
        return
    loop = loops[0]
    first = max(evaluate(bound, point) for bound in loop["lower"])
    end = min(evaluate(bound, point) for bound in loop["upper"])
    for value in range(first, end, loop["step"]):
        yield from run(loops[1:], {**point, loop["counter"]: value})


def count_instances(domain: str, point: Point, level: int = 0) -> int:
    """Tries each counter in the range that its own plain bounds give it."""
    if not re.search(rf"\[[^]]*\bi{level}\b", domain):
        return evaluate(domain, point)
    convex = re.sub(r"not \(.*", "", domain.split(" : ")[1].removesuffix(" }"))
    bounds = re.findall(rf"(?:^|and )i{level} ([<>])= (.*?)(?= and |$)", convex)
    first = max([-60] + [evaluate(b, point) for side, b in bounds if side == ">"])
    last = min([60] + [evaluate(b, point) for side, b in bounds if side == "<"])
    return sum(
        count_instances(domain, {**point, f"i{level}": value}, level + 1)
        for value in range(first, last + 1)
    )


def check_sample(perfect: Any, sizes: Point) -> Counter[str]:
    """Returns how often each statement runs."""
    once = [s for s in perfect["statements"] if s["placement"] == "once"]
    runs: Counter[str] = Counter({statement["name"]: 0 for statement in once})
    iterations = idle = 0
    for point in run(perfect["loops"], sizes):
        if not evaluate(perfect["entry"], point):
            continue
        names = [s["name"] for s in once if evaluate(s["domain"], point)]
        assert names == [s["name"] for s in once if evaluate(s["guard"], point)]
        runs.update(names)
        iterations += 1
        idle += not names
    sample = perfect["samples"][0]
    assert (iterations, idle) == (sample["iterations"], sample["idle_iterations"])
    return runs


def check_nest(nest: Any) -> bool:
    samples = [perfect["samples"][0] for perfect in nest["perfect_nests"]]
    counts = [sample["iterations"] for sample in samples]
    if nest["context"] != "true":
        return False
    if not samples or None in counts or sum(counts) > MAX_ITERATIONS:
        return False
    sizes = dict(samples[0]["sizes"])
    for parameter in nest["parameters"]:
        if (parameter["value"] or "").startswith(("min(", "max(")):
            sizes[parameter["name"]] = evaluate(parameter["value"], sizes)
    runs: Counter[str] = Counter()
    for perfect in nest["perfect_nests"]:
        runs.update(check_sample(perfect, sizes))
    for statement in nest["statements"]:
        if statement["name"] in runs:
            expected = count_instances(statement["domain"], sizes)
            assert runs[statement["name"]] == expected, (nest["location"], statement)
    return True


def main() -> None:
    functions = json.loads(Path(sys.argv[1]).read_text())["functions"]
    nests = [n for f in functions for n in f["nests"] if n["inside"] is None]
    checked = sum(map(check_nest, nests))
    print(f"checked {checked} of {len(nests)} nests")
    assert 2 * checked > len(nests)


if __name__ == "__main__":
    main()
