"""What front ends write: counted scf.while, carried counters, outlined statements
and flat subscripts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from nests.affine import Generator, Span
from nests.expressions import Expr, constant
from nests.loops import evaluate_bound
from nests.writer import EXTENT, Cell, Scope

SWAPPED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


class While:
    """Runs over a span, up or down. One that tests last runs at least once."""

    def __init__(self, g: Generator, span: Span) -> None:
        self.g, self.span = g, span
        self.type = g.random.choice(["index"] * 3 + ["i32", "i32", "i64", "i16"])
        self.sign = g.random.choice([1, 1, -1])
        self.tests_last = g.chance(0.4)
        self.flag = " overflow<nsw>" * g.chance(0.4)
        lower = evaluate_bound(g, span.lower, "max", self.type)
        upper = evaluate_bound(g, span.upper, "min", self.type)
        is_inclusive = g.chance(0.4)
        if self.sign > 0:
            self.start, self.bound = lower, self.add(upper, -is_inclusive)
        else:
            self.start = self.add(upper, -1)
            self.bound = self.add(lower, is_inclusive - 1)
        self.order = "lg"[self.sign < 0] + "te"[is_inclusive]
        is_natural = min(b.low for b in span.lower + span.upper) > 2 * span.step
        self.signedness = "u" if is_natural else "s"
        self.is_guarded = self.tests_last and g.chance(0.5)
        self.may_meet = self.is_guarded and span.step == 1 and not is_inclusive

    def add(self, value: str, amount: int) -> str:
        if not amount:
            return value
        number = self.g.evaluate(constant(abs(amount)), self.type)
        name = "addi" if amount > 0 else "subi"
        return self.g.define(f"arith.{name} {value}, {number}{self.flag} : {self.type}")

    def test(self, counter: str, may_meet: bool = False) -> str:
        order, sides = self.signedness + self.order, [counter, self.bound]
        if self.g.chance(0.3):
            order, sides = self.signedness + SWAPPED[self.order], sides[::-1]
        if may_meet and self.g.chance(0.5):
            order = "ne"
        return self.g.define(f"arith.cmpi {order}, {', '.join(sides)} : {self.type}")

    def enter(self, scope: Scope, name: str) -> Scope:
        if self.type != "index":
            name = self.g.define(f"arith.index_cast {name} : {self.type} to index", "k")
        counter = self.span.counter(name)
        if not self.tests_last or self.is_guarded:
            return self.span.enter(scope, counter)
        bounds = self.span.lower + self.span.upper
        low, high = min(b.low for b in bounds) - 1, max(b.high for b in bounds)
        inner = scope.enter()
        inner.counters.append(Expr(name, low, high))
        inner.remainders.append(constant(0))
        return inner


def counted_while(g: Generator, scope: Scope, span: Span, depth: int) -> None:
    """Has the scf.if of --lift-cf-to-scf at times."""
    loop = While(g, span)
    if loop.is_guarded:
        g.emit(f"scf.if {loop.test(loop.start)} {{")
    count = g.random.choice([0, 1, 2]) if g.carries else 0
    place = g.random.randint(0, count)

    def among(counter: str, others: list[str]) -> list[str]:
        return others[:place] + [counter] + others[place:]

    types = among(loop.type, [g.type] * count)
    listed = ", ".join(types)
    first, second, results = ([g.fresh(p) for _ in types] for p in "kkv")
    initial = among(loop.start, [g.value(scope) for _ in range(count)])
    pairs = ", ".join(f"{name} = {value}" for name, value in zip(first, initial))
    g.emit(f"{', '.join(results)} = scf.while ({pairs}) : ({listed}) -> ({listed}) {{")

    def body(names: list[str]) -> list[str]:
        carried = names[:place] + names[place + 1 :]
        inner = loop.enter(scope, names[place])
        inner.values += carried
        g.block(inner, depth - 1)
        values = [g.next(inner, name, carried) for name in carried]
        g.close(inner, "", [])
        return among(loop.add(names[place], loop.sign * span.step), values)

    is_lifted = g.chance(0.3)
    passed = body(first) if loop.tests_last else first
    goes_on = loop.test(passed[place], loop.may_meet)
    if is_lifted:
        yes, no = (g.evaluate(constant(bit), "i32") for bit in (1, 0))
        merged = [g.fresh() for _ in range(len(types) + 1)]
        g.emit(f"{', '.join(merged)} = scf.if {goes_on} -> ({listed}, i32) {{")
        onward = passed if loop.tests_last else body(first)
        g.emit(f"scf.yield {', '.join(onward)}, {yes} : {listed}, i32")
        g.emit("} else {")
        g.emit(f"scf.yield {', '.join(passed)}, {no} : {listed}, i32")
        g.emit("}")
        passed, goes_on = merged[:-1], g.define(
            f"arith.trunci {merged[-1]} : i32 to i1"
        )
    g.emit(f"scf.condition({goes_on}) {', '.join(passed)} : {listed}")
    g.emit("} do {")
    g.emit(f"^bb0({', '.join(f'{n}: {t}' for n, t in zip(second, types))}):")
    onward = second if loop.tests_last or is_lifted else body(second)
    g.emit(f"scf.yield {', '.join(onward)} : {listed}")
    g.emit("}")
    after = scope.enter() if loop.is_guarded else scope
    after.values += results[:place] + results[place + 1 :]
    if g.type == "i32" and loop.type in ("i32", "index") and g.chance(0.5):
        cast = f"arith.index_cast {results[place]} : index to i32"
        after.values.append(results[place] if loop.type == "i32" else g.define(cast))
    if loop.is_guarded:
        g.store(after)
        g.emit("}")


def carried_counter(g: Generator, scope: Scope, span: Span, depth: int) -> None:
    """An scf.for with a second counter in its iter_args."""
    lower = evaluate_bound(g, span.lower, "max", "index")
    upper = evaluate_bound(g, span.upper, "min", "index")
    start, gain = g.term(scope), g.random.choice([constant(1), g.number(-2, 3)])
    gain = g.random.choice(scope.sizes) if g.chance(0.2) else gain
    first, step = g.evaluate(start), g.evaluate(constant(span.step))
    name, carried, last = g.fresh("k"), g.fresh("k"), g.fresh("k")
    g.emit(
        f"{last} = scf.for {name} = {lower} to {upper} step {step}"
        f" iter_args({carried} = {first}) -> (index) {{"
    )
    counter = span.counter(name)
    trips = counter.high - counter.low + 1
    low = start.low + min(gain.low, 0) * trips
    high = start.high + max(gain.high, 0) * trips
    inner = span.enter(scope, counter)
    if high - low < 2 * EXTENT:
        inner.counters += [Expr(carried, low, high)] * 2
    g.block(inner, depth - 1)
    g.close(inner, "", [])
    flag = " overflow<nsw>" * g.chance(0.5)
    total = g.define(f"arith.addi {carried}, {g.evaluate(gain)}{flag} : index")
    g.emit(f"scf.yield {total} : index")
    g.emit("}")
    if g.type == "i32":
        scope.values.append(g.define(f"arith.index_cast {last} : index to i32"))


def outlined_functions(type: str) -> list[str]:
    """Those that `outlined_statement` calls, callees first. The last is recursive."""
    row, matrix = f"memref<{EXTENT}x{type}>", f"memref<{EXTENT}x{EXTENT}x{type}>"
    minus = "arith.subi" if type == "i32" else "arith.subf"
    arguments = f"(%x: {row}, %i: index, %v: {type}) -> {type}"
    signature = f"({row}, index, {type}) -> {type}"
    text = f"""\
func.func private @outlined_cell_{type}{arguments} {{
  %old = affine.load %x[symbol(%i)] : {row}
  %new = {minus} %v, %old : {type}
  affine.store %new, %x[symbol(%i)] : {row}
  return %old : {type}
}}
func.func private @outlined_before_{type}{arguments} {{
  %one = arith.constant 1 : index
  %has = arith.cmpi sge, %i, %one : index
  %r = scf.if %has -> {type} {{
    %j = arith.subi %i, %one : index
    %w = func.call @outlined_cell_{type}(%x, %j, %v) : {signature}
    scf.yield %w : {type}
  }} else {{
    scf.yield %v : {type}
  }}
  return %r : {type}
}}
func.func private @outlined_row_{type}(%A: {matrix}, %i: index, %v: {type}) {{
  %t = memref.alloca() : memref<{type}>
  affine.for %j = 0 to 3 {{
    affine.store %v, %t[] : memref<{type}>
    affine.for %k = 0 to 2 {{
      %old = affine.load %A[symbol(%i), %j + %k] : {matrix}
      %w = affine.load %t[] : memref<{type}>
      %new = {minus} %w, %old : {type}
      affine.store %new, %A[symbol(%i), %j + %k] : {matrix}
    }}
  }}
  return
}}
func.func private @outlined_down_{type}{arguments} {{
  %nine = arith.constant 9 : index
  %w = func.call @outlined_cell_{type}(%x, %i, %v) : {signature}
  %has = arith.cmpi sge, %i, %nine : index
  scf.if %has {{
    %j = arith.subi %i, %nine : index
    %r = func.call @outlined_down_{type}(%x, %j, %w) : {signature}
  }}
  return %w : {type}
}}
"""
    return re.findall(r"^func.*?^}\n", text, re.MULTILINE | re.DOTALL)


def outlined_statement(g: Generator, scope: Scope) -> None:
    index, value = g.evaluate(g.subscript(scope, EXTENT)), g.value(scope)
    name = g.random.choice(["cell"] * 4 + ["before"] * 2 + ["row"] * 2 + ["down"])
    buffer = g.random.choice(["%A", "%B"] if name == "row" else ["%x", "%y"])
    call = (
        f"func.call @outlined_{name}_{g.type}({buffer}, {index}, {value})"
        f" : ({g.arguments[buffer]}, index, {g.type}) -> "
    )
    if name == "row":
        g.emit(call + "()")
    else:
        scope.values.append(g.define(call + g.type))


@contextmanager
def flat_buffer(g: Generator, scope: Scope) -> Iterator[None]:
    """Defines %flat around a nest. It starts as %B, and ends up there."""
    type, matrix = g.memref((EXTENT * EXTENT,)), g.arguments["%B"]
    view = g.define(f"memref.collapse_shape %B [[0, 1]] : {matrix} into {type}")
    g.emit(f"%flat = memref.alloc() : {type}")
    g.emit(f"memref.copy {view}, %flat : {type} to {type}")
    yield
    g.emit(f"memref.copy %flat, {view} : {type} to {type}")
    g.emit(f"memref.dealloc %flat : {type}")


def flat_span(g: Generator, scope: Scope, span: Span) -> Span:
    """One that keeps a column within its row, or only just fails to."""
    end = scope.sizes[0] + constant(g.random.choice([0, 0, 0, -1, 1]))
    return replace(span, lower=[g.number(0, 1)], upper=[end], step=1)


def flat_cell(g: Generator, scope: Scope) -> Cell:
    row, column = (
        g.evaluate(g.random.choice(scope.counters + [constant(0)]) + g.number(0, shift))
        for shift in (1, int(g.chance(0.2)))
    )
    size = "%n" if g.chance(0.9) else "%n_"
    flag = " overflow<nsw>" * g.chance(0.5)
    start = g.define(f"arith.muli {row}, {size}{flag} : index")
    index = g.define(f"arith.addi {start}, {column}{flag} : index")
    return Cell("memref", f"%flat[{index}] : {g.memref((EXTENT * EXTENT,))}")


def flat_update(g: Generator, scope: Scope) -> None:
    """Outside the buffer for some sizes, whose runs then do not count."""
    if all(0 <= counter.low and counter.high < EXTENT for counter in scope.counters):
        old = g.read(flat_cell(g, scope))
        g.write(g.combine(old, g.value(scope)), flat_cell(g, scope))
