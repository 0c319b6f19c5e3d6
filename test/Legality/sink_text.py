"""Simple sinking on printed MLIR, sharing nothing with the pass that it checks.

The text has one operation on each line and no two values of one name.
"""

import re
from dataclasses import dataclass, field
from typing import Optional

NAME = r"%[\w#-]+"
LOOP = re.compile(
    r"(?:(?P<result>%\w+)(?::\d+)? = )?affine\.for (?P<counter>%\w+) = (?P<lower>.*?)"
    r" to (?P<upper>.*?)(?: step (?P<step>\d+))?"
    r"(?: iter_args\((?P<arguments>.*)\) -> \((?P<types>.*)\))? {"
)
WRITES = re.compile(r"store |call |memref\.(dealloc|copy)|write |dma_")
INDEX_CODE = re.compile(
    r"= (affine\.(apply|min|max)|arith\.(const|index_c)|memref\.dim)"
)

Operation = list[str]


def split_operations(lines: list[str]) -> list[Operation]:
    operations: list[Operation] = []
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if (
            indent == len(lines[0]) - len(lines[0].lstrip())
            and line[indent] not in "}^"
        ):
            operations.append([])
        operations[-1].append(line)
    return operations


@dataclass
class Loop:
    head: re.Match[str]
    prologue: list[Operation] = field(default_factory=list)
    epilogue: list[Operation] = field(default_factory=list)
    yielded: list[str] = field(default_factory=list)

    def carried(self) -> list[tuple[str, str, str, str]]:
        """The argument, initial value, result and type of each of its iter_args."""
        pairs = re.findall(f"({NAME}) = ({NAME})", self.head["arguments"] or "")
        types = (self.head["types"] or "").split(", ")
        return [
            (argument, init, self.head["result"] + f"#{k}" * (len(pairs) > 1), types[k])
            for k, (argument, init) in enumerate(pairs)
        ]

    def build_end(self, is_last: bool, name: str) -> list[str]:
        """Defines `name` as `iv == lb` or `iv == ub - step`."""
        bound = re.sub("^(min|max) ", "", self.head["upper" if is_last else "lower"])
        if bound.startswith("%"):
            bound = f"affine_map<()[s0] -> (s0)>()[{bound}]"
        elif not bound.startswith("affine_map"):
            bound = f"affine_map<() -> ({bound})>()"
        offset = (self.head["step"] or 1) if is_last else 0
        return [
            f"{name}_bound = affine.{'min' if is_last else 'max'} {bound}",
            f"{name}_offset = arith.constant {offset} : index",
            f"{name}_end = arith.subi {name}_bound, {name}_offset : index",
            f"{name} = arith.cmpi eq, {self.head['counter']}, {name}_end : index",
        ]


def read_band(operation: Operation) -> list[Loop]:
    """The body of the last loop is its prologue."""
    head = LOOP.fullmatch(operation[0].strip())
    assert head, operation[0]
    body = split_operations(operation[1:-1])
    loop = Loop(head, body)
    if head["arguments"]:
        loop.yielded = re.findall(NAME, body.pop()[0])
    holders = [
        position
        for position, child in enumerate(body)
        if re.search(r"affine\.for |(affine|scf)\.if ", child[0])
        and "affine.for " in "".join(child)
    ]
    if len(holders) != 1 or "affine.for " not in body[holders[0]][0]:
        return [loop]
    loop.prologue, loop.epilogue = body[: holders[0]], body[holders[0] + 1 :]
    return [loop, *read_band(body[holders[0]])]


def demote(band: list[Loop], text: str) -> list[str]:
    """Turns iter_args into cells under `band[0]`, which stands for the outside."""
    allocations = []
    cells: dict[str, str] = {}
    for level, loop in enumerate(band[1:], 1):
        outer = band[level - 1]
        inner = band[level + 1].carried() if level + 1 < len(band) else []
        for (argument, init, result, type), last in zip(loop.carried(), loop.yielded):
            if argument not in cells:
                cells[argument] = f"{argument}_cell[] : memref<{type}>"
                allocations += [f"{argument}_cell = memref.alloca() : memref<{type}>"]
                outer.prologue.append([f"affine.store {init}, {cells[argument]}"])
            cell = cells[argument]
            outer.epilogue.insert(0, [f"{result} = affine.load {cell}"])
            heir: Optional[str] = None
            if len(re.findall(rf"{argument}\b", text)) == 2:
                heir = {(c[1], c[2]): c[0] for c in inner}.get((argument, last))
            if heir:
                cells[heir] = cell
                continue
            loop.prologue.insert(0, [f"{argument} = affine.load {cell}"])
            if last != argument:
                loop.epilogue.append([f"affine.store {last}, {cell}"])
    return allocations


def guard(operation: Operation, tests: list[str]) -> list[str]:
    if operation[0].lstrip()[0] == "%" or not WRITES.search("".join(operation)):
        return operation
    return [*(f"scf.if {test} {{" for test in tests), *operation, *"}" * len(tests)]


def sink(function: list[str], start: int) -> str:
    """Returns `function` with the band that begins on line `start` sunk."""
    closing = re.sub(r"\S.*", "}", function[start])
    end = next(
        k for k in range(start, len(function)) if function[k].startswith(closing)
    )
    root = function[start : end + 1]
    band = read_band(root)
    outside = Loop(band[0].head)
    allocations = demote([outside, *band], "\n".join(root))
    heads, tests, before = [], [], []
    after: list[str] = []
    moved: set[str] = set()
    for level, loop in enumerate(band):
        head = loop.head
        heads.append(
            f"affine.for {head['counter']} = {head['lower']} to {head['upper']}"
            f" step {head['step'] or 1} {{"
        )
        tests += loop.build_end(False, f"%first{level}")
        tests += loop.build_end(True, f"%last{level}")
        below = range(level + 1, len(band))
        for operation in loop.prologue:
            names = re.findall(r"%\w+", operation[0])
            # Repeating index code changes nothing, and a bound may need it.
            if INDEX_CODE.search(operation[0]) and moved.isdisjoint(names):
                heads += operation
                continue
            moved.update(re.findall(r"^ *(%\w+)", operation[0]))
            before += guard(operation, [f"%first{k}" for k in below])
        last = [f"%last{k}" for k in below]
        after[:0] = [line for op in loop.epilogue for line in guard(op, last)]
    text = "\n".join(
        [
            function[0],
            *allocations,
            *function[1:start],
            *(line for operation in outside.prologue for line in operation),
            *(*heads, *tests, *before, *after, *"}" * len(band)),
            *(line for operation in outside.epilogue for line in operation),
            *function[end + 1 :],
        ]
    )
    for loop in band:
        if loop.head["result"]:
            text = text.replace(
                f"{loop.head['result']}#", f"%r{loop.head['result'][1:]}_"
            )
    return text
