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
from dataclasses import dataclass, field, replace
from typing import Callable

import toolchain
from loop_shape import FUNCTION, is_flat, is_perfect
from native import execute
from native_c import execute_c
from random_nests import make_module
from random_options import PASSES, Setting
from same_result import find_difference
from toolchain import ToolError

DIAGNOSTIC = re.compile(
    r"^(?:\S+?:(\d+):\d+|\S+): ((?:error|warning|remark): .*)", re.M
)
REJECTION = re.compile(r"option '(flatten)' contradicts (?:option ')?([\w=-]+)")
REASON = re.compile(r"left (imperfect|as it was|as they were)|contract, point 1:")
VERDICT = re.compile(r"the output is (proved|not proved|refuted)")
# What the validator says of a fault that no native run shows.
BROKEN_RULE = re.compile(r"internal error|is marked parallel|the stack may overflow")
# What the generator writes that has no form in C.
NOT_IN_C = re.compile(r'tensor<|vector<|"stream"|llvm\.intr|memref<\*')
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
    reason: str = ""
    # How many options were taken away, since the pass rejected them.
    rejections: int = 0
    meets_contract: bool = False
    # Those of `before`, by their inputs.
    outcomes: dict[str, str] = field(default_factory=dict)
    ran_as_c: bool = False
    failures: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.before.split("@", 1)[1].split("(", 1)[0]

    def is_slow(self) -> bool:
        return self.difference.startswith("trap: timeout")

    def is_wrong(self) -> bool:
        """An output that is only slow may still be equivalent."""
        return bool(self.difference) and not self.is_slow()

    def is_slow_as_warned(self) -> bool:
        """The hull of a loop with large steps can be far too large to run."""
        return self.is_slow() and any(
            re.match(r"warning: .*iterations", text) for text in self.diagnostics
        )

    def has_distinct_args(self) -> bool:
        """The generator takes the promise back for every nest, or for none."""
        is_denied = "distinct-args=false" in self.before
        return self.setting.has("distinct-args") and not is_denied

    def has_written(self, word: str) -> bool:
        written = f"--{self.setting.name} {self.setting.options} {self.before}"
        return bool(spelling(word).search(written))

    def withdraw(self, word: str) -> None:
        """Takes an option off the loops, or else off the pass."""
        self.rejections += 1
        self.before, count = spelling(word).subn("", self.before)
        if not count:
            options = spelling(word).sub("", self.setting.options)
            self.setting = replace(self.setting, options=" ".join(options.split()))


def spelling(word: str) -> "re.Pattern[str]":
    return re.compile(rf"(?<![\w-]){word}(=true)?(?![\w=-])")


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


def attempt(
    flags: list[str], functions: list[str], bits: int
) -> tuple[list[str], list[list[str]]]:
    """Returns the functions after the passes, or none after an error, and the
    diagnostics of each."""
    module = make_module(functions, bits)
    flags = [*flags, "--mlir-print-local-scope", "--mlir-print-op-on-diagnostic=false"]
    done = toolchain.attempt("polyperfect-opt", flags, module, SECONDS_TO_COMPILE)
    lines = enumerate(module.splitlines(), 1)
    starts = [
        number for number, line in lines if line.lstrip().startswith("func.func @")
    ]
    said: list[list[str]] = [[] for _ in functions]
    for line, message in DIAGNOSTIC.findall(done.stderr):
        said[max(bisect.bisect(starts, int(line or 0)) - 1, 0)].append(message)
    if done.returncode != 0 and (done.returncode != 1 or not find_error(sum(said, []))):
        raise ToolError(
            f"{flags[0].split('=')[0]} ended with {done.returncode}:"
            f" {done.stderr[:2000]}"
        )
    return [match[0] for match in FUNCTION.finditer(done.stdout)], said


def find_error(diagnostics: list[str]) -> str:
    return next((text for text in diagnostics if text.startswith("error")), "")


def apply(
    flags: list[str], functions: list[str], bits: int
) -> list[tuple[str, list[str]]]:
    """Returns each function after the passes, with its diagnostics."""
    outputs, said = attempt(flags, functions, bits)
    if error := find_error(sum(said, [])):
        raise ToolError(f"{' '.join(flags).split('=')[0]} fails: {error}")
    return list(zip(outputs, said))


def normalize(cases: list[Case]) -> None:
    setting = cases[0].setting
    flags = ["--lower-affine"] * setting.is_lowered
    results = apply(flags, [case.before for case in cases], setting.index_bits)
    for case, (function, _) in zip(cases, results):
        case.before = function


def transform(cases: list[Case]) -> None:
    """Where the pass rejects two options by name, goes on without one of them."""
    setting = cases[0].setting
    try:
        results = apply([setting.flag()], [c.before for c in cases], setting.index_bits)
    except ToolError as error:
        match = REJECTION.search(str(error))
        named = [c for c in cases if match and all(map(c.has_written, match.groups()))]
        if not match or not named:
            raise
        for case in named:
            case.withdraw(match[1] if match[2].startswith("--") else match[2])
        in_batches(transform, cases, lambda case: case.setting)
        return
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
    is_reached |= setting.may_keep_forks()
    excuses = ("empty-loops=keep", "max-operations", "profitable")
    reasons = list(filter(REASON.search, case.diagnostics))
    if not is_reached and not reasons:
        case.failures.append(f"the output is not {wanted}, and no remark says why")
    elif not is_reached and case.must_be_perfect and not any(map(setting.has, excuses)):
        case.failures.append(f"the output is not {wanted}: {reasons[0]}")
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


def check_validation(cases: list[Case]) -> None:
    """The option `validate` must give a verdict on each function that changes."""
    setting = cases[0].setting
    flags = [setting.plus("validate").flag(), "--remarks-filter=polyperfect"]
    results = apply(flags, [case.before for case in cases], setting.index_bits)
    for case, (output, diagnostics) in zip(cases, results):
        verdicts = VERDICT.findall("\n".join(diagnostics))
        if output != case.after:
            case.failures.append("validate changes the output")
        elif "proved" in verdicts and case.is_wrong():
            case.failures.append("false proof: validate proves this output")
        # The parser alone may reorder the terms of a sum.
        elif (
            not verdicts
            and output != apply([], [case.before], setting.index_bits)[0][0]
        ):
            case.failures.append("the IR changed, but validate gives no verdict")


def check_contract(cases: list[Case]) -> None:
    """What the CGRA pipeline accepts under `strict`, the check alone must accept."""
    setting, inputs = cases[0].setting, [case.before for case in cases]
    outputs, said = attempt([setting.plus("strict").flag()], inputs, setting.index_bits)
    accepted = [case for case, texts in zip(cases, said) if not find_error(texts)]
    if accepted and not outputs:
        check_contract(accepted)
    elif accepted:
        flag = "--check-cgra-contract=strict"
        flag += " distinct-args" * setting.has("distinct-args")
        # The shared callees would be added again, in their unfinished form.
        alone = [output for output in outputs if "@outlined_" not in output]
        if alone:
            apply([flag], alone, setting.index_bits)
        for case in cases:
            case.meets_contract = True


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
    before, after = (
        execute(text, distinct, SECONDS_TO_RUN, backwards)
        for text, backwards in zip(modules(cases), (False, True))
    )
    for case in cases:
        runs = case.outcomes = before[case.name]
        if "tensor<" in case.before:
            # Bufferization frees nothing, so leaks mean nothing.
            runs = {k: v.replace("leaks=0", "leaks=1") for k, v in runs.items()}
            after[case.name] = {
                k: v.replace("leaks=1", "leaks=0") for k, v in after[case.name].items()
            }
        case.difference = find_difference(runs, after[case.name]) or ""
        if case.difference and not case.is_slow_as_warned():
            case.failures.append(case.difference)


def compare_as_c(cases: list[Case]) -> None:
    module = toolchain.run("mlir-opt", ["--mlir-print-local-scope"], modules(cases)[1])
    before = {case.name: case.outcomes for case in cases}
    after = execute_c(module, before, cases[0].has_distinct_args(), SECONDS_TO_RUN)
    for case in cases:
        case.ran_as_c = True
        difference = find_difference(case.outcomes, after[case.name])
        if difference and not difference.startswith("trap: timeout"):
            case.failures.append(f"in C: {difference}")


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
        answer = answers.get(f"@{case.name}_callee") or answers[f"@{case.name}"]
        reason = answer.get("reason", "")
        case.verdict, case.reason = answer["verdict"], reason
        if case.verdict == "proved" and case.is_wrong():
            case.failures.append("false proof: the validator proves this output")
        elif case.verdict == "refuted" and not case.difference:
            case.failures.append(f"refuted, though the native runs agree: {reason}")
        elif BROKEN_RULE.search(reason):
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
    with_tensors = [
        case
        for case in changed
        if "tensor<" in case.before and not case.setting.has("tensors=values")
    ]
    in_batches(check_bufferization, with_tensors, lambda c: c.setting.index_bits)
    for_cgra = [case for case in cases if case.after and case.setting.name == PASSES[1]]
    in_batches(check_contract, for_cgra, lambda c: c.setting)

    def target(case: Case) -> Hashable:
        return case.setting.index_bits, case.has_distinct_args(), bool(case.difference)

    for step in itertools.compress(
        [compare_natively, check_verdicts], [runs_natively, validates]
    ):
        in_batches(step, changed, target)
    agreed = [case for case in changed if case.outcomes and not case.difference]
    in_batches(
        compare_as_c, [c for c in agreed if not NOT_IN_C.search(c.after)], target
    )
    if validates and toolchain.has_remark_filters():
        # The option has the whole budget, and would take seconds to spend it.
        quick = [case for case in changed if "budget" not in case.reason]
        in_batches(check_validation, quick, lambda c: c.setting)
