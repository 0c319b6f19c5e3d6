"""What must hold of the output for a random nest.

Starting a program costs more than most nests do, so each check takes many cases
at once. Where a program fails on them, it is run on halves to find the cause.
"""

import bisect
import itertools
import json
import re
import tempfile
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Callable

import toolchain
from loop_shape import FUNCTION, is_flat, is_perfect
from native import execute
from random_nests import make_module
from random_options import Setting
from same_result import find_difference
from toolchain import ToolError

DIAGNOSTIC = re.compile(
    r"^(?:\S+?:(\d+):\d+|\S+): ((?:error|warning|remark): .*)", re.M
)
SECONDS_TO_COMPILE = 300
SECONDS_TO_RUN = 5
# A wrong output gets the validator's whole budget, and the others this part.
SMALL_BUDGET = ["--max-operations=300000", "--max-steps=100000"]


@dataclass
class Case:
    seed: int
    setting: Setting
    # One function. Its name is unique among the cases that are checked together.
    before: str
    # Set for a plain tree of affine.for, which the pass has no reason to decline.
    must_be_perfect: bool = False
    after: str = ""
    diagnostics: list[str] = field(default_factory=list)
    # What the native runs showed, if they differed.
    difference: str = ""
    verdict: str = ""
    failures: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.before.split("@", 1)[1].split("(", 1)[0]

    def is_slow(self) -> bool:
        return self.difference.startswith("trap: timeout")

    def is_slow_as_warned(self) -> bool:
        """The hull of a loop with large steps can be far too large to run."""
        return self.is_slow() and any(
            re.match(r"warning: .*iterations", text) for text in self.diagnostics
        )

    def has_distinct_args(self) -> bool:
        """An attribute takes back the promise, for the whole nest that it is in."""
        is_one_nest = not re.search(
            r"scf\.(for|par)|\.parallel|\.skip|unroll|pipeline_ii", self.before
        )
        is_one_nest &= (
            not self.setting.has("siblings=keep") and not self.setting.is_lowered
        )
        if is_one_nest and "distinct-args=false" in self.before:
            return False
        return self.setting.has_distinct_args()


Check = Callable[[list[Case]], None]


def in_batches(
    check: Check, cases: list[Case], key: Callable[[Case], Hashable]
) -> None:
    """Runs `check` on the cases of each key together."""

    def isolate(batch: list[Case]) -> None:
        try:
            check(batch)
        except ToolError as error:
            if len(batch) == 1:
                batch[0].failures.append(str(error))
            else:
                isolate(batch[: len(batch) // 2])
                isolate(batch[len(batch) // 2 :])

    batches: dict[Hashable, list[Case]] = {}
    for case in cases:
        batches.setdefault(key(case), []).append(case)
    for batch in batches.values():
        isolate(batch)


def apply(
    flags: list[str], functions: list[str], bits: int
) -> list[tuple[str, list[str]]]:
    """Returns each function after the passes, with its diagnostics."""
    module = make_module(functions, bits)
    flags = [*flags, "--mlir-print-local-scope", "--mlir-print-op-on-diagnostic=false"]
    done = toolchain.attempt("polyperfect-opt", flags, module, SECONDS_TO_COMPILE)
    if done.returncode != 0:
        error = re.search(r"error: .*", done.stderr)
        cause = error[0] if error else done.stderr[:2000]
        raise ToolError(
            f"{flags[0].split('=')[0]} ended with {done.returncode}: {cause}"
        )
    lines = enumerate(module.splitlines(), 1)
    starts = [
        number for number, line in lines if line.lstrip().startswith("func.func @")
    ]
    said: list[list[str]] = [[] for _ in functions]
    for line, message in DIAGNOSTIC.findall(done.stderr):
        said[max(bisect.bisect(starts, int(line or 0)) - 1, 0)].append(message)
    return list(zip((match[0] for match in FUNCTION.finditer(done.stdout)), said))


def normalize(cases: list[Case]) -> None:
    setting = cases[0].setting
    flags = ["--lower-affine"] * setting.is_lowered
    results = apply(flags, [case.before for case in cases], setting.index_bits)
    for case, (function, _) in zip(cases, results):
        case.before = function


def transform(cases: list[Case]) -> None:
    setting = cases[0].setting
    results = apply([setting.flag()], [c.before for c in cases], setting.index_bits)
    for case, result in zip(cases, results):
        case.after, case.diagnostics = result


def is_ever_entered(case: Case, loop_name: str) -> bool:
    """A loop that never runs may be removed, and its name with it."""
    lines = case.before.splitlines()
    end = next(n for n, line in enumerate(lines) if loop_name in line)
    indent = lines[end].index("}")
    head = max(n for n in range(end) if lines[n][: indent + 1].strip())
    lines[head] += '\n%never = arith.constant false\ncf.assert %never, "entered"'
    plain, marked = (
        execute(make_module([text], case.setting.index_bits), True, SECONDS_TO_RUN)
        for text in (case.before, "\n".join(lines) + "\n")
    )
    return plain != marked


def check_shape(case: Case) -> None:
    setting = case.setting
    if errors := [text for text in case.diagnostics if "internal error" in text]:
        case.failures += errors
        return
    if any(text.rstrip().endswith(":") for text in case.diagnostics):
        case.failures.append("a remark gives no reason")
    if setting.has("flatten"):
        wanted, is_reached = "flat", is_flat(case.after)
    else:
        wanted, is_reached = "perfect", is_perfect(
            case.after, setting.has("siblings=keep")
        )
    excuses = ("empty-loops=keep", "max-operations", "profitable")
    if not is_reached and not case.diagnostics:
        case.failures.append(f"the output is not {wanted}, and no remark says why")
    elif not is_reached and case.must_be_perfect and not any(map(setting.has, excuses)):
        case.failures.append(f"the output is not {wanted}: {case.diagnostics[0]}")
    for name in re.findall(r'loop_name = ("\w+")', case.before):
        count = case.after.count(name)
        is_explained = any(f"loop {name} removed" in d for d in case.diagnostics)
        if count > 1 or (not (count or is_explained) and is_ever_entered(case, name)):
            case.failures.append(f"the output has {count} loops with the name {name}")


def is_repeatable(case: Case) -> bool:
    """Tiling twice tiles the tiles. A search, or the merging of stores under selects,
    may find more from its own result."""
    options = (
        "max-operations",
        "tile-sizes",
        "schedule=isl",
        "schedule=pipeline",
        "profitable",
        "guard-op=select",
    )
    is_plain = not case.setting.is_pipeline() and not any(
        map(case.setting.has, options)
    )
    return is_plain and case.must_be_perfect


def check_second_run(cases: list[Case]) -> None:
    setting, once = cases[0].setting, [case.after for case in cases]
    twice = apply([setting.flag()], once, setting.index_bits)
    changed = [(c, again) for c, (again, _) in zip(cases, twice) if again != c.after]
    if changed:
        # The parser alone may reorder the terms of a sum.
        reread = apply([], [case.after for case, _ in changed], setting.index_bits)
        for (case, again), (function, _) in zip(changed, reread):
            if again != function:
                case.failures.append("a second run changes the output")


def check_bufferization(cases: list[Case]) -> None:
    """Fails if the output needs more than the default options, and the input not."""
    flags, bits = ["--lower-affine", "--one-shot-bufferize"], cases[
        0
    ].setting.index_bits
    try:
        apply(flags, [case.after for case in cases], bits)
    except ToolError as error:
        module = make_module([cases[0].before], bits)
        if cases[1:] or toolchain.attempt("mlir-opt", flags, module).returncode == 0:
            raise ToolError(f"the output does not bufferize: {error}") from error


def modules(cases: list[Case]) -> tuple[str, str]:
    bits = cases[0].setting.index_bits
    before = make_module((case.before for case in cases), bits)
    return before, make_module((case.after for case in cases), bits)


def compare_natively(cases: list[Case]) -> None:
    distinct = cases[0].has_distinct_args()
    before, after = (execute(text, distinct, SECONDS_TO_RUN) for text in modules(cases))
    for case in cases:
        runs = before[case.name]
        if "tensor<" in case.before:
            # Bufferization frees nothing, so leaks mean nothing.
            runs = {k: v.replace("leaks=0", "leaks=1") for k, v in runs.items()}
            after[case.name] = {
                k: v.replace("leaks=1", "leaks=0") for k, v in after[case.name].items()
            }
        case.difference = find_difference(runs, after[case.name]) or ""
        if case.difference and not case.is_slow_as_warned():
            case.failures.append(case.difference)


def check_verdicts(cases: list[Case]) -> None:
    before, after = modules(cases)
    flags = ["--json"] + ["--distinct-args"] * cases[0].has_distinct_args()
    flags += [] if cases[0].difference else SMALL_BUDGET
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as first:
        first.write(before)
        first.flush()
        command = [first.name, "-", *flags]
        done = toolchain.attempt(
            "polyperfect-validate", command, after, SECONDS_TO_COMPILE
        )
    if done.returncode not in (0, 1, 3):
        raise ToolError(
            f"the validator ended with {done.returncode}: {done.stderr[:2000]}"
        )
    answers = {
        answer["name"]: answer for answer in json.loads(done.stdout)["functions"]
    }
    for case in cases:
        answer = answers[f"@{case.name}"]
        case.verdict, reason = answer["verdict"], answer.get("reason", "")
        # An output that is only slow may still be equivalent.
        is_wrong = case.difference and not case.is_slow()
        if case.verdict == "proved" and is_wrong:
            case.failures.append("false proof: the validator proves this output")
        elif case.verdict == "refuted" and not case.difference:
            case.failures.append(f"refuted, though the native runs agree: {reason}")
        elif "internal error" in reason:
            case.failures.append(f"the validator says: {reason}")


def check(
    cases: list[Case], runs_natively: bool = True, validates: bool = True
) -> None:
    """Fills in the output and the failures of each case."""
    in_batches(normalize, cases, lambda c: (c.setting.index_bits, c.setting.is_lowered))
    in_batches(transform, [c for c in cases if not c.failures], lambda c: c.setting)
    for case in cases:
        if case.after:
            check_shape(case)
    changed = [case for case in cases if case.after and case.after != case.before]
    in_batches(
        check_second_run, list(filter(is_repeatable, changed)), lambda c: c.setting
    )
    with_tensors = [case for case in changed if "tensor<" in case.before]
    in_batches(check_bufferization, with_tensors, lambda c: c.setting.index_bits)

    def target(case: Case) -> Hashable:
        return case.setting.index_bits, case.has_distinct_args(), bool(case.difference)

    for step in itertools.compress(
        [compare_natively, check_verdicts], [runs_natively, validates]
    ):
        in_batches(step, changed, target)
