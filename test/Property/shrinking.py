"""Shrinks a case, by deleting operations while it fails in the same way."""

import re
from dataclasses import dataclass, replace

from properties import Case, check

DEFINITION = re.compile(r" *(%[\w-]+)(?::\d+)?(?:, %\w+)* = ")
KEPT = re.compile(r" *(\}|\^|func\.func|return|\w+\.yield|scf\.(reduce|condition))")


@dataclass(frozen=True)
class Deletion:
    lines: range
    # Uses of these results become uses of the function's scalar argument.
    results: tuple[str, ...]


def kind_of(failure: str) -> str:
    """Leaves out what changes as a case shrinks."""
    failure = re.sub(
        r"\(run .*|(?<=agree):.*|(?<=^different) .*", "", failure, flags=re.S
    )
    return re.sub(r"\d+", "N", failure.splitlines()[0]).strip()


def uses(name: str) -> "re.Pattern[str]":
    return re.compile(rf"{re.escape(name)}(#\d+)?(?![\w-])")


def find_deletions(lines: list[str]) -> list[Deletion]:
    deletions = []
    element = "f32" if "xf32>" in lines[0] else "i32"
    for start, line in enumerate(lines):
        if KEPT.match(line):
            continue
        end, indent = start, line[: len(line) - len(line.lstrip())]
        while lines[end].endswith("{") or not lines[end].startswith(
            indent + "}" * (end > start)
        ):
            end += 1
        # mlir-opt reuses names in sibling regions, so only this block counts.
        last = next(
            i for i in range(end, len(lines)) if not lines[i].startswith(indent)
        )
        rest = "\n".join(lines[end + 1 : last])
        defined = DEFINITION.match(line)
        names = re.findall(r"%[\w-]+", defined[0]) if defined else []
        used = tuple(name for name in names if uses(name).search(rest))
        types = re.search(r"-> \(?([^{]*?)\)?( : i\d+)? \{$", line)
        is_scalar = (
            set(types[1].split(", ")) == {element}
            if types
            else bool(
                re.search(
                    rf"(arith\.(?!cmp)|call ).* {element}$|(?<!vector)\.load ", line
                )
            )
        )
        if not used or is_scalar:
            deletions.append(Deletion(range(start, end + 1), used))
    return deletions


def delete(lines: list[str], deletions: list[Deletion]) -> str:
    scalar = re.findall(r"(%\w+): [if]32\)", lines[0])[0]
    lines = lines[:]
    for deletion in deletions:
        line = lines[deletion.lines.start]
        indent = line[: len(line) - len(line.lstrip())]
        for number in range(deletion.lines.stop, len(lines)):
            if not lines[number].startswith(indent):
                break
            for name in deletion.results:
                lines[number] = uses(name).sub(scalar, lines[number])
    gone = {number for deletion in deletions for number in deletion.lines}
    return "".join(
        f"{line}\n" for number, line in enumerate(lines) if number not in gone
    )


class Shrinker:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.kind = kind_of(case.failures[-1])
        self.validates = bool(re.search("validat|refuted", self.kind))

    def survivors(self, variants: list[Case]) -> list[bool]:
        copies = [
            Case(
                variant.seed,
                variant.setting,
                variant.before.replace(f"@{variant.name}", f"@variant_{number}"),
                variant.must_be_perfect,
            )
            for number, variant in enumerate(variants)
        ]
        check(copies, self.validates or bool(self.case.difference), self.validates)
        return [self.kind in map(kind_of, copy.failures) for copy in copies]

    def drop_options(self) -> None:
        for word in self.case.setting.options.split():
            setting = self.case.setting
            options = " ".join(w for w in setting.options.split() if w != word)
            variant = replace(self.case, setting=replace(setting, options=options))
            if self.survivors([variant])[0]:
                self.case = variant

    def drop_operations(self) -> bool:
        """Tries each deletion alone, then many of those that kept the failure."""
        lines = self.case.before.splitlines()

        def survive(choices: list[list[Deletion]]) -> list[bool]:
            return self.survivors(
                [replace(self.case, before=delete(lines, c)) for c in choices]
            )

        found = find_deletions(lines)
        usable = [d for d, ok in zip(found, survive([[d] for d in found])) if ok]
        usable.sort(key=lambda deletion: -len(deletion.lines))
        counts = sorted(
            {-(-len(usable) // 2**k) for k in range(8)} - {0}, reverse=True
        )
        for count in counts:
            if survive([usable[:count]])[0]:
                self.case = replace(self.case, before=delete(lines, usable[:count]))
                return True
        return False


def shrink(case: Case) -> Case:
    shrinker = Shrinker(case)
    shrinker.drop_options()
    while shrinker.drop_operations():
        pass
    return shrinker.case
