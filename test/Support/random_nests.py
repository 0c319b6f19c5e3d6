"""Prints a module of random loop nests, one function for each seed.

Every nest can be made perfect. For sizes from -1 to 13 each access is in bounds,
often only just, so that running it once too often traps.
"""

import argparse
import itertools
import random
import re
from dataclasses import dataclass, field, replace
from typing import Callable

EXTENT = 32
SIZES = (-1, 13)

PRELUDE = "".join(
    f"func.func private @probe_{type}({type}) -> {type}\n" for type in ("i32", "f32")
)


@dataclass(frozen=True)
class Expr:
    """A quasi-affine expression over SSA names, and the range of its values."""

    text: str
    low: int
    high: int

    def __add__(self, other: "Expr") -> "Expr":
        low, high = self.low + other.low, self.high + other.high
        return Expr(f"{self.text} + {other.text}", low, high)

    def __sub__(self, other: "Expr") -> "Expr":
        return self + other.times(-1)

    def times(self, factor: int) -> "Expr":
        low, high = sorted((self.low * factor, self.high * factor))
        return Expr(f"({self.text}) * {factor}", low, high)

    def divide(self, operator: str, by: int) -> "Expr":
        text = f"(({self.text}) {operator} {by})"
        if operator == "mod":
            return Expr(text, 0, by - 1)
        return Expr(text, self.low // by, -(-self.high // by))


def constant(value: int) -> Expr:
    return Expr(f"{value}", value, value)


def bind(kind: str, text: str) -> str:
    """Writes a map or set with its operands. Names that start with %n are symbols."""
    names = list(dict.fromkeys(re.findall(r"%\w+", text)))
    symbols = [name for name in names if name.startswith("%n")]
    dims = [name for name in names if name not in symbols]
    operands = f"({', '.join(dims)})[{', '.join(symbols)}]"
    arrow = "->" if kind == "map" else ":"
    body = f"{operands} {arrow} ({text})".replace("%", "")
    return f"affine_{kind}<{body}>{operands}"


def affine_map(*results: Expr) -> str:
    return bind("map", ", ".join(result.text for result in results))


@dataclass(frozen=True)
class Buffer:
    name: str
    type: str
    shape: tuple[int, ...]


@dataclass
class Scope:
    """What the operations of one block can use."""

    values: list[str]
    buffers: list[Buffer]
    sizes: list[Expr]
    counters: list[Expr] = field(default_factory=list)
    # Never negative here, but negative in an iteration past the end of a loop.
    remainders: list[Expr] = field(default_factory=list)
    # To be freed at the end of the block.
    owned: list[Buffer] = field(default_factory=list)

    def enter(self) -> "Scope":
        return replace(
            self,
            values=self.values[:],
            buffers=self.buffers[:],
            counters=self.counters[:],
            remainders=self.remainders[:],
            owned=[],
        )


class Generator:
    def __init__(self, seed: int, trees: bool) -> None:
        self.random = random.Random(f"{seed} {trees}")
        self.trees = trees
        self.type = "f32" if self.chance(0.2) else "i32"
        self.lines: list[str] = []
        self.indent = 1
        self.numbers = itertools.count()
        self.loops_left = 7
        # Each function leaves out some kinds of statement, so that rare
        # combinations are not drowned: one call rules out every reordering.
        self.kinds: list[Callable[[Scope], None]] = [
            *(self.load, self.store, self.update, self.compute)
        ] * 2
        extras: list[Callable[[Scope], None]] = [self.call, self.view, self.scratch]
        extras += [self.apply, self.conditional]
        if self.type == "i32":
            extras += [self.division, self.gather, self.count]
        self.kinds += [kind for kind in extras if self.chance(0.3)]
        self.carries = self.chance(0.5)
        self.simple_bounds = self.chance(0.3)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def number(self, low: int, high: int) -> Expr:
        return constant(self.random.randint(low, high))

    def emit(self, line: str) -> None:
        self.indent -= line.startswith("}")
        self.lines.append("  " * self.indent + line)
        self.indent += line.endswith("{")

    def fresh(self, prefix: str = "v") -> str:
        return f"%{prefix}{next(self.numbers)}"

    def define(self, operation: str, prefix: str = "v") -> str:
        name = self.fresh(prefix)
        self.emit(f"{name} = {operation}")
        return name

    def value(self, scope: Scope) -> str:
        return self.random.choice(scope.values[-3 if self.chance(0.6) else 0 :])

    def term(self, scope: Scope) -> Expr:
        pool = scope.counters if scope.counters and self.chance(0.6) else scope.sizes
        term = self.random.choice(pool)
        if self.chance(0.4):
            term += self.number(-2, 3)
        if self.simple_bounds or self.chance(0.7):
            return term
        if self.chance(0.5):
            operator = self.random.choice(["floordiv", "ceildiv", "mod"])
            return term.divide(operator, self.random.randint(2, 4))
        other = self.random.choice(scope.counters + scope.sizes)
        return self.random.choice([term - other, term + other, term.times(2)])

    def subscript(self, scope: Scope, extent: int) -> Expr:
        if not scope.counters or extent < EXTENT or self.chance(0.15):
            return self.number(0, min(extent - 1, 2))
        if self.chance(0.15):
            index = self.random.choice(scope.remainders)
        else:
            index = self.random.choice(scope.counters)
            if self.chance(0.1):
                index += self.term(scope)
            if shift := max(-index.low, 0) + self.chance(0.2):
                index += constant(shift)
        return index if index.high < extent else index.divide("mod", extent)

    def cell(self, scope: Scope) -> str:
        buffer = self.random.choice(scope.buffers)
        text = ", ".join(self.subscript(scope, e).text for e in buffer.shape)
        text = re.sub(r"%n\w+", r"symbol(\g<0>)", text)
        return f"{buffer.name}[{text}] : {buffer.type}"

    def combine(self, left: str, right: str) -> str:
        integer = ["addi", "subi", "subi", "xori", "muli"]
        name = self.random.choice(integer if self.type == "i32" else ["addf", "subf"])
        return self.define(f"arith.{name} {left}, {right} : {self.type}")

    # Statements.

    def load(self, scope: Scope) -> None:
        scope.values.append(self.define(f"affine.load {self.cell(scope)}"))

    def store(self, scope: Scope) -> None:
        self.emit(f"affine.store {self.value(scope)}, {self.cell(scope)}")

    def update(self, scope: Scope) -> None:
        cell = self.cell(scope)
        updated = self.combine(self.define(f"affine.load {cell}"), self.value(scope))
        self.emit(f"affine.store {updated}, {cell}")

    def compute(self, scope: Scope) -> None:
        scope.values.append(self.combine(self.value(scope), self.value(scope)))

    def call(self, scope: Scope) -> None:
        type = self.type
        call = f"func.call @probe_{type}({self.value(scope)}) : ({type}) -> {type}"
        scope.values.append(self.define(call))

    def view(self, scope: Scope) -> None:
        row = self.define(f"affine.apply {affine_map(self.subscript(scope, EXTENT))}")
        type = f"memref<{EXTENT}x{self.type}, strided<[1], offset: ?>>"
        name = self.define(
            f"memref.subview %A[{row}, 0] [1, {EXTENT}] [1, 1]"
            f" : {scope.buffers[0].type} to {type}"
        )
        scope.buffers += [Buffer(name, type, (EXTENT,))] * 2

    def scratch(self, scope: Scope) -> None:
        shape = self.random.choice([(), (1,), (2,)])
        operation = self.random.choice(["alloca", "alloc"])
        type = self.memref(shape)
        buffer = Buffer(self.define(f"memref.{operation}() : {type}"), type, shape)
        for index in range(shape[0]) if shape else [""]:
            cell = f"{buffer.name}[{index}] : {type}"
            self.emit(f"affine.store {self.value(scope)}, {cell}")
        scope.buffers += [buffer] * 2
        if operation == "alloc":
            scope.owned.append(buffer)

    def apply(self, scope: Scope) -> None:
        term = self.term(scope)
        if scope.counters:
            name = self.define(f"affine.apply {affine_map(term)}", "t")
            scope.counters.append(replace(term, text=name))

    def to_integer(self, index: Expr) -> str:
        applied = self.define(f"affine.apply {affine_map(index)}")
        return self.define(f"arith.index_cast {applied} : index to i32")

    def count(self, scope: Scope) -> None:
        scope.values.append(self.to_integer(self.term(scope)))

    def division(self, scope: Scope) -> None:
        if scope.remainders and self.chance(0.5):
            remainder = self.random.choice(scope.remainders)
            divisor = self.to_integer(remainder + constant(1))
        else:
            divisor = self.define(f"arith.ori {self.value(scope)}, %one : i32")
        name = self.random.choice(["divui", "remui"])
        quotient = self.define(f"arith.{name} {self.value(scope)}, {divisor} : i32")
        scope.values.append(quotient)

    def gather(self, scope: Scope) -> None:
        masked = self.define(f"arith.andi {self.value(scope)}, %mask : i32")
        index = self.define(f"arith.index_cast {masked} : i32 to index")
        cell = f"%x[{index}] : {self.memref((EXTENT,))}"
        if self.chance(0.6):
            scope.values.append(self.define(f"memref.load {cell}"))
        else:
            self.emit(f"memref.store {self.value(scope)}, {cell}")

    def statements(self, scope: Scope, low: int, high: int) -> None:
        for _ in range(self.random.randint(low, high)):
            self.random.choice(self.kinds)(scope)

    # Operations with regions.

    def open(self, head: str, results: int) -> list[str]:
        names = [self.fresh() for _ in range(results)]
        if results:
            types = ", ".join([self.type] * results)
            head = f"{', '.join(names)} = {head} -> ({types})"
        self.emit(head + " {")
        return names

    def close(self, scope: Scope, terminator: str, values: list[str]) -> None:
        for buffer in scope.owned:
            self.emit(f"memref.dealloc {buffer.name} : {buffer.type}")
        if values:
            types = ", ".join([self.type] * len(values))
            self.emit(f"{terminator} {', '.join(values)} : {types}")

    def condition(self, scope: Scope) -> str:
        if self.chance(0.35):
            compare = "cmpi slt" if self.type == "i32" else "cmpf olt"
            loaded = self.define(f"affine.load {self.cell(scope)}")
            operands = f"{loaded}, {self.value(scope)} : {self.type}"
            return f"scf.if {self.define(f'arith.{compare}, {operands}')}"
        constraints = [
            (
                self.term(scope) - self.random.choice([self.term(scope), constant(2)])
            ).text
            + (" == 0" if self.chance(0.2) else " >= 0")
            for _ in range(self.random.choice([1, 1, 2]))
        ]
        return f"affine.if {bind('set', ', '.join(constraints))}"

    def conditional(self, scope: Scope, depth: int = 0) -> None:
        head = self.condition(scope)
        count = self.random.choice([0, 0, 1, 2]) if self.carries else 0
        results = self.open(head, count)
        for branch in range(2 if count or self.chance(0.5) else 1):
            if branch:
                self.emit("} else {")
            inner = scope.enter()
            if depth and (branch == 0 or self.chance(0.5)):
                self.block(inner, depth)
            else:
                self.random.choice([self.update, self.store, self.load])(inner)
            yielded = [self.value(inner) for _ in results]
            self.close(inner, head.split(".")[0] + ".yield", yielded)
        self.emit("}")
        scope.values += results

    def bound(self, scope: Scope, fixed: Expr, probability: float) -> list[Expr]:
        first = fixed if self.chance(probability) else self.term(scope)
        if self.simple_bounds or self.chance(0.8):
            return [first]
        return [first, self.term(scope)]

    def loop(self, scope: Scope, depth: int) -> None:
        self.loops_left -= 1
        start = constant(0) if self.chance(0.6) else self.number(-2, 2)
        lower = self.bound(scope, start, 0.75)
        upper = self.bound(scope, self.number(0 if self.chance(0.1) else 3, 7), 0.35)
        low = max(bound.low for bound in lower)
        high = max(low, min(bound.high for bound in upper) - 1)
        counter = Expr(self.fresh("i"), low, high)
        head = (
            f"affine.for {counter.text} ="
            f" {'max ' * (len(lower) > 1)}{affine_map(*lower)}"
            f" to {'min ' * (len(upper) > 1)}{affine_map(*upper)}"
            f" step {self.random.choice([1, 1, 1, 1, 2, 3])}"
        )
        count = self.random.choice([0, 1, 1, 2, 3]) if self.carries else 0
        carried = [self.fresh("c") for _ in range(count)]
        if carried:
            initial = (f"{name} = {self.value(scope)}" for name in carried)
            head += f" iter_args({', '.join(initial)})"
        results = self.open(head, count)
        inner = scope.enter()
        inner.values += carried
        inner.counters.append(counter)
        inner.remainders.append(replace(upper[0] - counter - constant(1), low=0))
        self.block(inner, depth - 1)
        self.close(
            inner, "affine.yield", [self.next(inner, c, carried) for c in carried]
        )
        self.emit("}")
        scope.values += results

    def next(self, scope: Scope, name: str, carried: list[str]) -> str:
        """Reduces, swaps, passes through or overwrites a loop-carried value."""
        if self.chance(0.5):
            return self.combine(name, self.value(scope))
        return self.random.choice(carried) if self.chance(0.4) else self.value(scope)

    def block(self, scope: Scope, depth: int) -> None:
        if depth == 0 or self.loops_left <= 0:
            self.statements(scope, 0, 3)
            self.update(scope)
            return
        children = self.random.choice([1, 1, 2, 2, 3]) if self.trees else 1
        known = len(scope.values)
        for _ in range(children):
            self.statements(scope, 0, self.random.choice([0, 1, 3]))
            levels = self.random.randint(1, depth) if children > 1 else depth
            if self.trees and self.chance(0.15):
                self.conditional(scope, levels)
            else:
                self.loop(scope, levels)
        self.statements(scope, 0, self.random.choice([0, 1, 3]))
        if len(scope.values) > known and self.chance(0.7):
            self.store(scope)

    def memref(self, shape: tuple[int, ...]) -> str:
        return f"memref<{''.join(f'{extent}x' for extent in shape)}{self.type}>"

    def function(self, name: str) -> str:
        matrix, vector = (EXTENT, EXTENT), (EXTENT,)
        shapes = {"%A": matrix, "%B": matrix, "%x": vector, "%y": vector, "%s": ()}
        buffers = [Buffer(n, self.memref(shape), shape) for n, shape in shapes.items()]
        arguments = "".join(f"{buffer.name}: {buffer.type}, " for buffer in buffers)
        sizes = [Expr("%n", *SIZES), Expr("%n_", *SIZES)]
        scope = Scope(["%seed"], buffers, sizes)
        self.emit("%one = arith.constant 1 : i32")
        self.emit(f"%mask = arith.constant {EXTENT - 1} : i32")
        if self.chance(0.15):
            least = self.define(f"affine.min {affine_map(*sizes, constant(6))}", "n")
            sizes.append(Expr(least, -1, 6))
        self.load(scope)
        if self.chance(0.2):
            self.scratch(scope)
        self.loop(scope, self.random.choice([2, 2, 3, 3, 4]))
        result = scope.values[-1]
        for value in scope.values[-3:-1]:
            result = self.combine(result, value)
        self.close(scope, "return", [result])
        header = (
            f"func.func @{name}({arguments}%n: index, %n_: index, %seed: {self.type})"
            f" -> {self.type} {{"
        )
        return "\n".join([header, *self.lines, "}\n"])


def function_name(seed: int, trees: bool) -> str:
    return f"{'tree' if trees else 'band'}_{seed}"


def generate_module(seeds: range, trees: bool) -> str:
    """Returns bands, or trees with sibling loops and loops under conditions."""
    return PRELUDE + "".join(
        Generator(seed, trees).function(function_name(seed, trees)) for seed in seeds
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=1, help="how many nests")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--trees", action="store_true", help="trees, not just bands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    print(generate_module(seeds, options.trees), end="")


if __name__ == "__main__":
    main()
