"""Makes the order of iterations and of accesses to streams show in the outcome.

Modules are as mlir-opt prints them, with one operation on each line.
"""

import re

MARK = re.compile(r" *\} \{(.*, )?parallel[,}]")
MARKER = "arith.constant {backwards} true"
FOR = re.compile(
    r"scf\.for (?:unsigned )?(\S+) = (\S+) to (\S+) step (\S+).*?(?: : (i\d+))? \{$"
)
PARALLEL = re.compile(
    r"scf\.(?:parallel|forall) \((.*?)\) (?:= \((.*?)\) to|in) \((.*?)\)"
    r"(?: step \((.*?)\))?"
)
STREAM = ', "stream"'
STREAM_ACCESS = re.compile(
    rf" *(?:(\S+) = memref\.load|memref\.store (\S+),) (.* : memref<(\w+){STREAM}>)"
)


def keep_marks(module: str) -> str:
    """Starts each loop that is marked `parallel` with an operation that says so,
    since --lower-affine drops attributes."""
    lines = module.splitlines()
    heads: list[int] = []
    for number, line in enumerate(lines):
        if line.lstrip().startswith("}"):
            head = heads.pop()
            if MARK.match(line):
                lines[head] += f"\n%mark{number} = {MARKER}"
        if line.endswith("{"):
            heads.append(number)
    return "\n".join(lines)


def mirror(name: str, bounds: tuple[str, ...], type: str) -> list[str]:
    """Defines the counter `name`, which runs backwards as `name.forth` runs on."""
    lines, values = [], []
    for part, bound in zip(("lower", "upper", "step", "one"), (*bounds, "1")):
        values.append(bound if bound[0] == "%" else f"{name}.{part}")
        if bound[0] != "%":
            lines.append(f"{values[-1]} = arith.constant {bound} : {type}")
    lower, upper, step, one = values
    return lines + [
        f"{name}.last = arith.subi {upper}, {one} : {type}",
        f"{name}.left = arith.subi {name}.last, {name}.forth : {type}",
        f"{name}.trips = arith.divui {name}.left, {step} : {type}",
        f"{name}.offset = arith.muli {name}.trips, {step} : {type}",
        f"{name} = arith.addi {lower}, {name}.offset : {type}",
    ]


def reverse_parallel_loops(module: str) -> str:
    """`module` has been through `keep_marks` and --lower-affine."""
    lines = module.splitlines()
    for number, line in enumerate(lines):
        match = PARALLEL.search(line)
        if not match and (match := FOR.search(line)):
            match = match if MARKER in lines[number + 1] else None
        if not match:
            continue
        names = match[1].split(", ")
        lists = (
            (text or ", ".join([default] * len(names))).split(", ")
            for text, default in zip(match.groups()[1:4], "001")
        )
        type = match.re is FOR and match[5] or "index"
        counters = ", ".join(f"{name}.forth" for name in names)
        start = [line[: match.start(1)] + counters + line[match.end(1) :]]
        for name, bounds in zip(names, zip(*lists)):
            start += mirror(name, bounds, type)
        lines[number] = "\n".join(start)
    return "\n".join(lines) + "\n"


def replace_streams(module: str) -> str:
    """Makes each `memref<T, "stream">` a cell that every access changes, by a step
    that commutes with no other."""
    lines = module.splitlines()
    for number, line in enumerate(lines):
        if match := STREAM_ACCESS.match(line):
            loaded, stored, cell, type = match.groups()
            name, kind = f"%stream{number}", type[0]
            factor = "3" if kind == "i" else "0.75"
            old = loaded or f"{name}.old"
            lines[number] = (
                f"{old} = memref.load {cell}\n"
                f"{name}.factor = arith.constant {factor} : {type}\n"
                f"{name}.scaled = arith.mul{kind} {old}, {name}.factor : {type}\n"
                f"{name} = arith.add{kind} {name}.scaled, {stored or name + '.factor'}"
                f" : {type}\n"
                f"memref.store {name}, {cell}"
            )
    return "\n".join(lines).replace(STREAM, "") + "\n"
