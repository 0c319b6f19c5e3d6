"""Writes the text of one function, and draws its values, subscripts and cells."""

import itertools
import random
import re
from dataclasses import dataclass, field, replace

from nests.expressions import Expr, affine_map, bind, constant, is_affine

EXTENT = 32


@dataclass(frozen=True)
class Buffer:
    name: str
    type: str
    # The extents that are left after the fixed subscripts.
    shape: tuple[int, ...]
    # Leading subscripts that give an iteration of a parallel loop its own cells.
    fixed: tuple[Expr, ...] = ()
    is_writable: bool = True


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
    # The newest tensor, vector or other such value, by its type.
    aggregates: dict[str, str] = field(default_factory=dict)
    is_parallel: bool = False

    def enter(self) -> "Scope":
        return replace(
            self,
            values=self.values[:],
            buffers=self.buffers[:],
            sizes=self.sizes[:],
            counters=self.counters[:],
            remainders=self.remainders[:],
            owned=[],
            aggregates=dict(self.aggregates),
        )


@dataclass(frozen=True)
class Cell:
    dialect: str
    text: str


@dataclass(frozen=True)
class Constraint:
    """`expression >= 0`, or `expression == 0`."""

    expression: Expr
    is_equality: bool = False


class Writer:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.type = "f32" if self.chance(0.2) else "i32"
        self.lines: list[str] = []
        self.indent = 1
        self.numbers = itertools.count()
        self.simple_bounds = False
        self.index_bits = 64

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

    def memref(self, shape: tuple[int, ...]) -> str:
        return f"memref<{''.join(f'{extent}x' for extent in shape)}{self.type}>"

    def value(self, scope: Scope) -> str:
        return self.random.choice(scope.values[-3 if self.chance(0.6) else 0 :])

    def combine(self, left: str, right: str) -> str:
        integer = ["addi", "subi", "subi", "xori", "muli"]
        name = self.random.choice(integer if self.type == "i32" else ["addf", "subf"])
        return self.define(f"arith.{name} {left}, {right} : {self.type}")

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

    def evaluate(self, expression: Expr, type: str = "index") -> str:
        """Computes `expression` with `arith`, in one of the ways that people do."""
        if not expression.parts:
            if not expression.text.startswith("%"):
                return self.define(f"arith.constant {expression.text} : {type}")
            if type == "index":
                return expression.text
            return self.define(f"arith.index_cast {expression.text} : index to {type}")
        operator, left, right = expression.parts
        if operator == "mod" and left.low < 0:
            applied = self.define(f"affine.apply {affine_map(expression)}")
            return self.evaluate(expression.named(applied), type)
        if operator == "+" and right.parts and right.parts[::2] == ("*", constant(-1)):
            operator, right = "-", right.parts[1]
        names = {
            "+": ["addi"],
            "-": ["subi"],
            "*": ["muli"],
            "floordiv": ["floordivsi"] + ["divsi", "divui"] * (left.low >= 0),
            "ceildiv": ["ceildivsi"],
            "mod": ["remsi", "remui"],
        }
        name = self.random.choice(names[operator])
        flag = " overflow<nsw>" if operator in "+-*" and self.chance(0.5) else ""
        operands = f"{self.evaluate(left, type)}, {self.evaluate(right, type)}"
        return self.define(f"arith.{name} {operands}{flag} : {type}")

    def affine_list(self, expressions: list[Expr]) -> str:
        text = ", ".join(expression.text for expression in expressions)
        return re.sub(r"%n\w+", r"symbol(\g<0>)", text)

    def address(self, buffer: Buffer, subscripts: list[Expr]) -> Cell:
        if not is_affine(*subscripts):
            text = ", ".join(self.evaluate(subscript) for subscript in subscripts)
            return Cell("memref", f"{buffer.name}[{text}] : {buffer.type}")
        text = self.affine_list(subscripts)
        return Cell("affine", f"{buffer.name}[{text}] : {buffer.type}")

    def cell(self, scope: Scope, to_write: bool = False) -> Cell:
        buffer = self.random.choice(
            [buffer for buffer in scope.buffers if buffer.is_writable or not to_write]
        )
        free = [self.subscript(scope, extent) for extent in buffer.shape]
        return self.address(buffer, [*buffer.fixed, *free])

    def read(self, cell: Cell) -> str:
        return self.define(f"{cell.dialect}.load {cell.text}")

    def write(self, value: str, cell: Cell) -> None:
        self.emit(f"{cell.dialect}.store {value}, {cell.text}")

    def branch(self, constraints: list[Constraint], may_be_affine: bool = True) -> str:
        """Returns the head of an `affine.if` or an `scf.if`."""
        if may_be_affine and is_affine(*(c.expression for c in constraints)):
            texts = [
                f"{c.expression.text} {'==' if c.is_equality else '>='} 0"
                for c in constraints
            ]
            return f"affine.if {bind('set', ', '.join(texts))}"
        holds = ""
        for constraint in constraints:
            predicate = "eq" if constraint.is_equality else "sge"
            left, zero = map(self.evaluate, (constraint.expression, constant(0)))
            test = self.define(f"arith.cmpi {predicate}, {left}, {zero} : index")
            holds = self.define(f"arith.andi {holds}, {test} : i1") if holds else test
        return f"scf.if {holds}"
