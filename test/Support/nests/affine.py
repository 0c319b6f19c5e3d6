"""Random trees of `affine.for`, all of which can be made perfect.

For sizes from -1 to 13 each access is in bounds, often only just, so that running
it once too often traps.
"""

from dataclasses import dataclass, replace
from typing import Callable

from nests.expressions import Expr, affine_map, constant, is_affine
from nests.writer import EXTENT, Buffer, Constraint, Scope, Writer

SIZES = (-1, 13)


@dataclass(frozen=True)
class Span:
    """From the greatest lower bound up to the least upper bound."""

    lower: list[Expr]
    upper: list[Expr]
    step: int

    def counter(self, name: str) -> Expr:
        low = max(bound.low for bound in self.lower)
        return Expr(name, low, max(low, min(bound.high for bound in self.upper) - 1))

    def affine_head(self, name: str) -> str:
        return (
            f"affine.for {name} ="
            f" {'max ' * (len(self.lower) > 1)}{affine_map(*self.lower)}"
            f" to {'min ' * (len(self.upper) > 1)}{affine_map(*self.upper)}"
            f" step {self.step}"
        )

    def enter(self, scope: Scope, counter: Expr) -> Scope:
        inner = scope.enter()
        inner.counters.append(counter)
        inner.remainders.append(replace(self.upper[0] - counter - constant(1), low=0))
        return inner


class Generator(Writer):
    def __init__(self, seed: int, trees: bool) -> None:
        super().__init__(f"{seed} {trees}")
        self.trees = trees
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
        # The types of the function's arguments, and those that overlap no other.
        self.arguments: dict[str, str] = {}
        self.unaliased: list[str] = []

    # Statements.

    def load(self, scope: Scope) -> None:
        scope.values.append(self.read(self.cell(scope)))

    def store(self, scope: Scope) -> None:
        self.write(self.value(scope), self.cell(scope, to_write=True))

    def update(self, scope: Scope) -> None:
        cell = self.cell(scope, to_write=True)
        self.write(self.combine(self.read(cell), self.value(scope)), cell)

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
            prefix = "t" if is_affine(term) else "k"
            name = self.define(f"affine.apply {affine_map(term)}", prefix)
            scope.counters.append(term.named(name))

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
            loaded = self.read(self.cell(scope))
            operands = f"{loaded}, {self.value(scope)} : {self.type}"
            return f"scf.if {self.define(f'arith.{compare}, {operands}')}"
        constraints = [
            Constraint(
                self.term(scope) - self.random.choice([self.term(scope), constant(2)]),
                is_equality=self.chance(0.2),
            )
            for _ in range(self.random.choice([1, 1, 2]))
        ]
        return self.branch(constraints)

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

    def span(self, scope: Scope) -> Span:
        start = constant(0) if self.chance(0.6) else self.number(-2, 2)
        lower = self.bound(scope, start, 0.75)
        upper = self.bound(scope, self.number(0 if self.chance(0.1) else 3, 7), 0.35)
        return Span(lower, upper, self.random.choice([1, 1, 1, 1, 2, 3]))

    def loop(self, scope: Scope, depth: int) -> None:
        self.loops_left -= 1
        span = self.span(scope)
        counter = span.counter(self.fresh("i"))
        head = span.affine_head(counter.text)
        count = self.random.choice([0, 1, 1, 2, 3]) if self.carries else 0
        carried = [self.fresh("c") for _ in range(count)]
        if carried:
            initial = (f"{name} = {self.value(scope)}" for name in carried)
            head += f" iter_args({', '.join(initial)})"
        results = self.open(head, count)
        inner = span.enter(scope, counter)
        inner.values += carried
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

    def nest(self, scope: Scope) -> None:
        self.loop(scope, self.random.choice([2, 2, 3, 3, 4]))

    def function(self, name: str) -> str:
        matrix, vector = (EXTENT, EXTENT), (EXTENT,)
        shapes = {"%A": matrix, "%B": matrix, "%x": vector, "%y": vector, "%s": ()}
        buffers = [Buffer(n, self.memref(shape), shape) for n, shape in shapes.items()]
        self.arguments |= {buffer.name: buffer.type for buffer in buffers}
        self.arguments |= {"%n": "index", "%n_": "index", "%seed": self.type}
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
        self.nest(scope)
        result = scope.values[-1]
        for value in scope.values[-3:-1]:
            result = self.combine(result, value)
        self.close(scope, "return", [result])
        arguments = ", ".join(
            f"{argument}: {type}" + " {llvm.noalias}" * (argument in self.unaliased)
            for argument, type in self.arguments.items()
        )
        header = f"func.func @{name}({arguments}) -> {self.type} {{"
        return "\n".join([header, *self.lines, "}\n"])
