"""check_facts.py [--count N] [--first-seed N] [--features LIST] PASS

Gives random nests random facts on their sizes: once as `polyperfect.assume`, and once
as `cf.assert`. Where the facts hold, the output of PASS must compute the same. And no
fact may make the pass decline a nest.
"""

import argparse
import random
import re
import subprocess
import sys
from typing import Callable, NamedTuple

import toolchain
from native import execute
from same_result import compare

HEADER = re.compile(r"^  func\.func @(\w+)\((.*?)\)(?: -> [^\n{]*)? \{$", re.MULTILINE)
PREDICATES = {">=": "sge", "<=": "sle", "<": "slt", "!=": "ne", "=": "eq"}


class Fact(NamedTuple):
    size: str
    relation: str
    #: Another size of the same type, or a number.
    other: str
    type: str
    is_parity: bool = False

    def __str__(self) -> str:
        return f"{self.size}{' mod 2' * self.is_parity} {self.relation} {self.other}"

    def assertion(self, name: str) -> str:
        lines, left, right = [], f"%{self.size}", f"%{self.other}"
        if not self.other.startswith("arg"):
            right = f"%{name}c"
            lines.append(f"{right} = arith.constant {self.other} : {self.type}")
        if self.is_parity:
            lines.append(f"%{name}m = arith.constant 1 : {self.type}")
            lines.append(f"%{name}p = arith.andi {left}, %{name}m : {self.type}")
            left = f"%{name}p"
        predicate = PREDICATES[self.relation]
        lines.append(f"%{name} = arith.cmpi {predicate}, {left}, {right} : {self.type}")
        return "".join(f"\n{line}" for line in [*lines, f'cf.assert %{name}, ""'])


def choose_facts(name: str, arguments: str) -> list[Fact]:
    """Each function gets the same facts in every run."""
    rng = random.Random(name)
    sizes = re.findall(r"%(arg\d+): (index|i32|i64)\b", arguments)
    facts = []
    for k, (size, own) in enumerate(sizes):
        choices = [
            Fact(size, ">=", str(rng.randrange(4)), own),
            Fact(size, ">=", "1", own),
            Fact(size, "<=", rng.choice(["9", "1000000"]), own),
            Fact(size, "!=", "0", own),
            Fact(size, "=", "0", own, is_parity=True),
        ]
        for other, kind in sizes[k + 1 : k + 2]:
            if kind == own:
                choices += [Fact(size, rng.choice(["<", "<=", ">="]), other, own)] * 2
        facts += rng.sample(choices, 2)
    return facts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flag")
    parser.add_argument("--count", default="10")
    parser.add_argument("--first-seed", default="0")
    parser.add_argument("--features")
    options = parser.parse_args()
    generate = [sys.executable, f"{toolchain.SOURCE_DIR}/test/Support/random_nests.py"]
    generate += [
        "--trees",
        "--count",
        options.count,
        "--first-seed",
        options.first_seed,
    ]
    generate += ["--features", options.features] if options.features else []
    local = "--mlir-print-local-scope"
    plain = toolchain.run(
        "polyperfect-opt", [local], subprocess.check_output(generate, text=True)
    )
    facts = {name: choose_facts(name, own) for name, own in HEADER.findall(plain)}

    def edit(text: str, change: Callable[[str, list[Fact]], str]) -> str:
        header = re.compile(r"^  func\.func @(\w+)\(.* \{$", re.MULTILINE)
        return header.sub(lambda line: change(line[0], facts.get(line[1], [])), text)

    def assume(header: str, own: list[Fact]) -> str:
        text = " and ".join(map(str, own))
        return f'{header[:-1]}attributes {{polyperfect.assume = "{text}"}} {{'

    def demand(header: str, own: list[Fact]) -> str:
        return header + "".join(fact.assertion(f"f{k}") for k, fact in enumerate(own))

    def perfect(text: str) -> tuple[str, int]:
        done = toolchain.attempt("polyperfect-opt", [local, f"--{options.flag}"], text)
        if done.returncode != 0 or "internal error" in done.stderr:
            sys.exit(done.stderr)
        return done.stdout, done.stderr.count("remark: nest left imperfect")

    is_distinct = "distinct-args" in options.flag
    expected = execute(edit(plain, demand), is_distinct)
    unaware, num_declined = perfect(plain)
    faults = []
    for way, change in (("assumed", assume), ("asserted", demand)):
        output, declined = perfect(edit(plain, change))
        if declined > num_declined:
            faults.append(f"{way}: {declined} declined, and {num_declined} without")
        if output.count("affine.max") >= unaware.count("affine.max") > 0:
            faults.append(f"{way}: the facts save no maximum")
        actual = execute(
            edit(output, demand) if change is assume else output, is_distinct
        )
        for name, difference in compare(expected, actual).items():
            if not difference.startswith("nothing to compare"):
                faults.append(f"{way}: @{name}: {difference}; {facts.get(name)}")
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
