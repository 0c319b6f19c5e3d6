"""Breaks outputs of the pass at random, and checks the validator's answers.

Native execution is the oracle: no mutant that it finds different may be proved,
and at most one in ten, rounded up, unknown. No unchanged output may be refuted,
and a given share of them must be proved.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, Callable, Iterator

import toolchain
from native import execute
from random_nests import PRELUDE, add_arguments, generate_module
from same_result import compare

Lines = list[str]
Mutation = Callable[[Lines], Iterator[Lines]]
NAME = r"%[\w-]+(?:#\d+)?"
CONSTRAINT = re.compile(r"(?<=[(,]) ?[^,:]*? [>=]= 0")


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def replace_span(lines: Lines, row: int, span: tuple[int, int], text: str) -> Lines:
    changed = lines[row][: span[0]] + text + lines[row][span[1] :]
    return [*lines[:row], changed, *lines[row + 1 :]]


def find_constraints(lines: Lines) -> Iterator[tuple[int, re.Match[str]]]:
    for row, line in enumerate(lines):
        if "affine_set<" in line:
            for match in CONSTRAINT.finditer(line, line.index(" : (")):
                yield row, match


def shift_guard(lines: Lines) -> Iterator[Lines]:
    for row, match in find_constraints(lines):
        for value in ("1", "-1"):
            yield replace_span(lines, row, (match.end() - 1, match.end()), value)


def shift_comparison(lines: Lines) -> Iterator[Lines]:
    for row, line in enumerate(lines):
        if match := re.search(r"(?<=arith\.cmpi s[lg])[te]", line):
            yield replace_span(lines, row, match.span(), "te".replace(match[0], ""))


def drop_guard(lines: Lines) -> Iterator[Lines]:
    for row, match in find_constraints(lines):
        yield replace_span(lines, row, match.span(), "0 == 0")


def shift_bound(lines: Lines) -> Iterator[Lines]:
    for row, line in enumerate(lines):
        if "affine.for" not in line:
            continue
        for delta in (1, -1):
            for match in re.finditer(r"(?:(?<== )|(?<= to ))-?\d+", line):
                yield replace_span(lines, row, match.span(), f"{int(match[0]) + delta}")
            for match in re.finditer(r"(?=\)>)", line):
                yield replace_span(lines, row, match.span(), f" + {delta}")
            for match in re.finditer(rf"(?<= to ){NAME}", line):
                bound = f"affine_map<()[s0] -> (s0 + {delta})>()[{match[0]}]"
                yield replace_span(lines, row, match.span(), bound)


def find_end(lines: Lines, row: int) -> int:
    """The row after the operation that starts at `row`."""
    end = row + 1
    while lines[end - 1].endswith("{") or indent(lines[end - 1]) > indent(lines[row]):
        end += 1
    return end


def swap_statements(lines: Lines) -> Iterator[Lines]:
    for row, line in enumerate(lines[1:-1], 1):
        if line.lstrip().startswith("}"):
            continue
        middle = find_end(lines, row)
        if re.match(r" *(}|\w+\.yield|return)", lines[middle]):
            continue
        end = find_end(lines, middle)
        first, second = " ".join(lines[row:middle]), " ".join(lines[middle:end])
        defined = set(re.findall(r"%[\w-]+", re.split(r" = |\w\.", line)[0]))
        if (
            all(re.search("store|load|call", text) for text in (first, second))
            and re.search("store|call", first + second)
            and not defined & set(re.findall(r"%[\w-]+", second))
            # Hoisting a name above a region that reuses it would not parse.
            and not re.match(r" *%", lines[middle] if middle > row + 1 else "")
        ):
            yield lines[:row] + lines[middle:end] + lines[row:middle] + lines[end:]


def find_data(line: str) -> tuple[dict[str, str], dict[str, str]]:
    """The types of the data that a line defines: its result, its arguments."""
    result = re.match(r" *(%\w+) = (?!arith.cmp).*[ x<]([if]32)[> {]*$", line)
    arguments = dict(re.findall(r"(%\w+): ([if]32)", line))
    if carried := re.search(r"iter_args\((.*)\) -> \((.*)\)", line):
        names = re.findall(r"(%\w+) =", carried[1])
        arguments = dict(zip(names, carried[2].split(", ")))
    is_scalar = result and not re.search(r"memref\.(?!load)|vector<", line)
    return {result[1]: result[2]} if result and is_scalar else {}, arguments


def change_operand(lines: Lines) -> Iterator[Lines]:
    """Also changes what is carried: initial values, and what is yielded."""
    visible: list[tuple[int, str, str]] = []
    for row, line in enumerate(lines):
        depth = indent(line)
        visible = [entry for entry in visible if entry[0] <= depth]
        types = {name: kind for _, name, kind in visible}
        for match in re.finditer(NAME, line):
            for name, kind in types.items():
                if name != match[0] and kind == types.get(match[0]) != "index":
                    yield replace_span(lines, row, match.span(), name)
        result, arguments = find_data(line)
        visible += [(depth + 2, name, kind) for name, kind in arguments.items()]
        if not line.endswith("{"):
            visible += [(depth, name, kind) for name, kind in result.items()]


def shift_constant(lines: Lines) -> Iterator[Lines]:
    """Changes where a flat loop's counters start, step and end, or its flags."""
    for row, line in enumerate(lines):
        if match := re.search(r"(?<=arith\.constant )-?\d+(?= : index)", line):
            for delta in (1, -1):
                yield replace_span(lines, row, match.span(), f"{int(match[0]) + delta}")
        elif match := re.search(r"(?<=arith\.constant )(true|false)", line):
            other = "false" if match[0] == "true" else "true"
            yield replace_span(lines, row, match.span(), other)


def change_logic(lines: Lines) -> Iterator[Lines]:
    for row, line in enumerate(lines):
        if match := re.search(rf"select {NAME}, (({NAME}), ({NAME}))", line):
            for arms in ((3, 2), (2, 2), (3, 3)):
                text = ", ".join(match[arm] for arm in arms)
                yield replace_span(lines, row, match.span(1), text)
        elif match := re.search(r"arith\.(andi|ori) .* : i1$", line):
            other = "ori" if match[1] == "andi" else "andi"
            yield replace_span(lines, row, match.span(1), other)


def shift_subscript(lines: Lines) -> Iterator[Lines]:
    for row, line in enumerate(lines):
        if match := re.search(r"affine\.(?:load|store) [^[]*\[[^]]+(\])", line):
            for text in (" + 1]", " - 1]"):
                yield replace_span(lines, row, match.span(1), text)


MUTATIONS: list[Mutation] = [
    shift_guard,
    shift_comparison,
    drop_guard,
    shift_bound,
    swap_statements,
    change_operand,
    shift_constant,
    change_logic,
    shift_subscript,
]


def split_functions(module: str) -> list[str]:
    return re.findall(r"^  func\.func [^\n]*{\n.*?^  }\n", module, re.M | re.S)


def split_kernels(module: str) -> dict[str, str]:
    """Each public function, with the private ones whose names start with its."""
    kernels = dict.fromkeys(re.findall(r"func\.func @(\w+)", module), "")
    for function in split_functions(module):
        own = re.findall(r"@(\w+)", function)[0]
        for name in kernels:
            if f"{own}_".startswith(f"{name}_"):
                kernels[name] += function
    return kernels


def mutate(kernel: str, generator: random.Random, mutations: list[Mutation]) -> str:
    """Makes one mistake in a kernel that was printed with local scope."""
    function = generator.choice(split_functions(kernel))
    lines = function.splitlines()
    for mutation in generator.sample(mutations, len(mutations)):
        if candidates := [other for other in mutation(lines) if other != lines]:
            mutant = "\n".join(generator.choice(candidates)) + "\n"
            return kernel.replace(function, mutant)
    return kernel


def ask(before: str, after: str, flags: list[str]) -> dict[str, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("before.mlir", "after.mlir")]
        for path, text in zip(paths, (before, after)):
            path.write_text(text, encoding="utf-8")
        command = [toolchain.find("polyperfect-validate"), "--json", *flags]
        done = subprocess.run([*command, *paths], capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        raise toolchain.ToolError(f"ended with {done.returncode}:\n{done.stderr}")
    return {entry["name"][1:]: entry for entry in json.loads(done.stdout)["functions"]}


def validate(before: str, after: str, flags: list[str]) -> dict[str, str]:
    return {name: entry["verdict"] for name, entry in ask(before, after, flags).items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--pass", dest="name", default="affine-loop-perfection")
    parser.add_argument("--options", default="", help="options of the pass")
    parser.add_argument("--lowered", action="store_true", help="start from scf loops")
    parser.add_argument("--rounds", type=int, default=1, help="mutants of each output")
    parser.add_argument(
        "--proved", type=float, default=0.9, help="least share of proved outputs"
    )
    parser.add_argument(
        "--proofs-only",
        action="store_true",
        help="run only the mutants that are proved, and refute none; much faster",
    )
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    distinct = "distinct-args" in arguments.options
    steps = 0 if arguments.proofs_only else 400_000
    flags = [f"--max-steps={steps}", *["--distinct-args"] * distinct]

    before = generate_module(seeds, arguments.trees)
    if arguments.lowered:
        before = toolchain.run("mlir-opt", ["--lower-affine"], before)
    perfect = [f"--{arguments.name}={arguments.options}", "--mlir-print-local-scope"]
    after = toolchain.run("polyperfect-opt", perfect, before)
    outputs = Counter(validate(before, after, flags).values())
    print(f"outputs: {outputs['proved']} proved, {outputs['unknown']} unknown,", end="")
    print(f" {outputs['refuted']} refuted")

    expected = execute(before, distinct)
    answers: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for number in range(arguments.rounds):
        mutants = [
            mutate(kernel, random.Random(f"{seed} {number}"), MUTATIONS)
            for seed, kernel in zip(seeds, split_kernels(after).values())
        ]
        verdicts = validate(before, PRELUDE + "".join(mutants), flags)
        answers.update(verdicts.values())
        chosen = {
            name: mutant
            for (name, verdict), mutant in zip(verdicts.items(), mutants)
            if verdict == "proved" or not arguments.proofs_only
        }
        if not chosen:
            continue
        actual = execute(PRELUDE + "".join(chosen.values()), distinct)
        differences = compare({name: expected[name] for name in chosen}, actual)
        for name, difference in differences.items():
            wrong[verdicts[name]] += 1
            if verdicts[name] == "proved":
                print(f"error: mutant {number} of @{name} is proved: {difference}")
    print(f"mutants: {answers['proved']} of {answers.total()} proved")
    print(f"wrong mutants: {wrong['refuted']} refuted,", end="")
    print(f" {wrong['unknown']} unknown, {wrong['proved']} proved")
    return int(
        answers["proved"] == answers.total()
        or not (wrong or arguments.proofs_only)
        or outputs["refuted"] + wrong["proved"] > 0
        or outputs["proved"] < arguments.proved * len(seeds)
        or wrong["unknown"] > math.ceil(wrong.total() / 10)
    )


if __name__ == "__main__":
    sys.exit(main())
