"""Values at the ends of `index`, and arithmetic that wraps.

The input only compares a limit, so it overflows nowhere. A bound or a guard that is
derived from one may.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from nests.affine import Generator, Span
from nests.expressions import Expr, affine_map, constant
from nests.hazards import Body, argument
from nests.loops import Head, evaluate_bound
from nests.writer import Constraint, Scope

# More than any bound of a plain nest.
MARGIN = 256
FROM, TO, EDGE = (Expr(name, 0, 0) for name in ("%n_from", "%n_to", "%n_edge"))


def greatest(g: Generator) -> int:
    return int(2 ** (g.index_bits - 1) - 1)


def apply(g: Generator, operation: str, left: str, right: int) -> str:
    operands = f"{left}, {g.evaluate(constant(right))}"
    return g.define(f"arith.{operation} {operands} : index", "k")


def choose(g: Generator, test: str, number: int, otherwise: str) -> str:
    return f"arith.select {test}, {g.evaluate(constant(number))}, {otherwise} : index"


@contextmanager
def define_limits(g: Generator, scope: Scope) -> Iterator[None]:
    """%n_from and %n_to often mean "no limit", and sometimes "nothing". %n_edge is
    near either end."""
    most = greatest(g)
    for limit, none, shift in (FROM, -most - 1, -4), (TO, most, 1):
        size, other = g.random.sample(scope.sizes[:2], 2)
        ordinary = g.evaluate(size + constant(shift))
        is_empty = apply(g, "cmpi eq,", size.text, 6)
        value = g.define(choose(g, is_empty, -1 - none, ordinary))
        is_open = apply(g, "cmpi ne,", apply(g, "andi", other.text, 3), 0)
        g.emit(f"{limit.text} = {choose(g, is_open, none, value)}")
    is_high = apply(g, "cmpi sgt,", argument(g, scope).text, 3)
    low = g.evaluate(constant(MARGIN - most))
    g.emit(f"{EDGE.text} = {choose(g, is_high, most - MARGIN, low)}")
    yield


def limited_for(g: Generator, span: Span, is_scf: bool) -> Head:
    """Runs over the part of the span within the limits, or over all of it near an end
    of `index`."""
    is_moved = g.chance(0.3)
    if is_moved:
        lower, upper = ([b + EDGE for b in s] for s in (span.lower, span.upper))
    else:
        lower, upper = span.lower + [FROM] * g.chance(0.7), span.upper
        upper = upper + [TO] * g.chance(0.7)
    name = g.fresh("k" if is_scf else "i")
    if is_scf:
        start = evaluate_bound(g, lower, "max", "index")
        end = evaluate_bound(g, upper, "min", "index")
        step = g.evaluate(constant(span.step))
        text = f"scf.for {name} = {start} to {end} step {step}"
    else:
        text = replace(span, lower=lower, upper=upper).affine_head(name)

    def start_body() -> Expr:
        if not is_moved:
            return span.counter(name)
        offset = f"affine.apply {affine_map(Expr(name, 0, 0) - EDGE)}"
        return span.counter(g.define(offset, "k" if is_scf else "t"))

    return Head(text, start_body)


def compare_with_limit(g: Generator, scope: Scope, body: Body) -> None:
    """Tests a term against a limit, or whether a sum has wrapped."""
    limit, term = g.random.choice([FROM, TO]), g.evaluate(g.term(scope))
    order = g.random.choice(["sge", "sgt"] if limit is FROM else ["sle", "slt", "ult"])
    if g.chance(0.2):
        head = g.branch([Constraint(limit)])
    elif g.chance(0.25):
        total = apply(g, "addi", term, greatest(g) - 2)
        head = f"scf.if {apply(g, 'cmpi slt,', total, 0)}"
    else:
        head = f"scf.if {g.define(f'arith.cmpi {order}, {term}, {limit.text} : index')}"
    g.emit(head + " {")
    inner = scope.enter()
    body(inner)
    g.close(inner, "", [])
    g.emit("}")


def wrapped(g: Generator, scope: Scope) -> Expr:
    """A small value that is right only if the arithmetic wraps."""
    term, most = g.term(scope), greatest(g)
    value = g.evaluate(term)
    if g.chance(0.4):
        for amount in most, most, 2:
            value = apply(g, "addi", value, amount)
        return term.named(value)
    scaled = apply(g, "muli", value, (most + 1) // 2)
    if g.chance(0.5):
        return Expr(apply(g, "shrui", scaled, g.index_bits - 2), 0, 3)
    return Expr(apply(g, "addi", apply(g, "muli", scaled, 4), 2), 2, 2)


def wrapping_subscript(g: Generator, scope: Scope) -> None:
    inner = scope.enter()
    inner.counters = [wrapped(g, scope)]
    inner.remainders = inner.remainders or [constant(0)]
    g.update(inner)
