"""Loops other than the plain `affine.for`, and bounds that are not affine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from typing import Callable

from nests.affine import Generator, Span
from nests.expressions import Expr, affine_map, constant, is_affine
from nests.writer import EXTENT, Buffer, Scope


@dataclass(frozen=True)
class Head:
    """A sequential loop: `text`, any `iter_args`, then `suffix`."""

    text: str
    # Writes the start of the body, and returns a counter that runs over the span.
    counter: Callable[[], Expr]
    suffix: str = ""


def affine_for(g: Generator, span: Span) -> Head:
    name = g.fresh("i")
    return Head(span.affine_head(name), lambda: span.counter(name))


def far_affine_for(g: Generator, span: Span) -> Head:
    """Runs over the span far from zero, or in large steps."""
    name = g.fresh("i")
    induction = Expr(name, 0, 0)
    if g.chance(0.3):
        scale = 2 ** g.random.randint(4, g.index_bits - 10) + g.random.randint(0, 1)
        lower, upper = ([b.times(scale) for b in s] for s in (span.lower, span.upper))
        moved = Span(lower, upper, span.step * scale)
        counter = induction.divide("floordiv", scale)
    else:
        distance = 2 ** g.random.randint(g.index_bits // 2 - 1, g.index_bits - 4)
        origin = g.random.choice([Expr("%n_far", 0, 0), constant(distance)])
        lower, upper = ([b + origin for b in s] for s in (span.lower, span.upper))
        moved = Span(lower, upper, span.step)
        counter = induction - origin

    def start_body() -> Expr:
        return span.counter(g.define(f"affine.apply {affine_map(counter)}", "t"))

    return Head(moved.affine_head(name), start_body)


def define_far_origin(g: Generator) -> None:
    """Defines %n_far: a valid symbol, but three times its value overflow."""
    far = g.evaluate(constant(2 ** (g.index_bits - 1) // 3 + 16))
    g.emit(f"%n_far = arith.xori %n, {far} : index")


def evaluate_bound(g: Generator, bounds: list[Expr], pick: str, type: str) -> str:
    values = [g.evaluate(bound, type) for bound in bounds]
    return reduce(lambda a, b: g.define(f"arith.{pick}si {a}, {b} : {type}"), values)


def scf_for(g: Generator, span: Span) -> Head:
    """Counts in `index` or a narrow integer. An unsigned one may cross the sign bit."""
    bounds = span.lower + span.upper
    least, most = min(b.low for b in bounds), max(b.high for b in bounds)
    types = ["index"] * 4 + ["i32", "i32", "i64", "i16"]
    type = g.random.choice(types + ["i8"] * (-40 < least and most < 40))
    is_unsigned = g.chance(0.25)
    lower = evaluate_bound(g, span.lower, "max", type)
    upper = evaluate_bound(g, span.upper, "min", type)
    offset = 0
    if is_unsigned:
        offset = max(-least, 0)
        if type != "index" and int(type[1:]) < g.index_bits and g.chance(0.4):
            offset = 2 ** (int(type[1:]) - 1) - 2
    if offset:
        amount = g.evaluate(constant(offset), type)
        lower, upper = (
            g.define(f"arith.addi {bound}, {amount} : {type}")
            for bound in (lower, upper)
        )
    name, step = g.fresh("k"), g.evaluate(constant(span.step), type)

    def start_body() -> Expr:
        index = name
        if type != "index":
            cast = "index_castui" if is_unsigned else "index_cast"
            index = g.define(f"arith.{cast} {name} : {type} to index", "k")
        if offset:
            amount = g.evaluate(constant(offset))
            index = g.define(f"arith.subi {index}, {amount} : index", "k")
        return span.counter(index)

    text = f"scf.for {'unsigned ' * is_unsigned}{name} = {lower} to {upper} step {step}"
    return Head(text, start_body, "" if type == "index" else f" : {type}")


def irregular_bound(g: Generator, scope: Scope) -> Expr:
    """A bound from 0 to 7 that is loaded, a product or a power of two."""
    seven = g.evaluate(constant(7))
    kind = g.random.choice(["load"] * 2 * (g.type == "i32") + ["product", "power"])
    if kind == "power":
        exponent = g.evaluate(g.term(scope).divide("mod", 3))
        power = f"arith.shli {g.evaluate(constant(1))}, {exponent} : index"
        return Expr(g.define(power, "k"), 1, 4)
    if kind == "load":
        value = g.define(f"arith.index_cast {g.read(g.cell(scope))} : i32 to index")
    else:
        factors = ", ".join(g.evaluate(g.term(scope)) for _ in range(2))
        value = g.define(f"arith.muli {factors} : index")
    limit = g.random.choice(["andi", "minui", "remui"])
    return Expr(g.define(f"arith.{limit} {value}, {seven} : index", "k"), 0, 7)


def while_loop(g: Generator, scope: Scope) -> None:
    start, zero, one = map(g.evaluate, (g.term(scope), constant(0), constant(1)))
    left, again = g.fresh("k"), g.fresh("k")
    g.emit(f"{g.fresh()} = scf.while ({left} = {start}) : (index) -> index {{")
    goes_on = g.define(f"arith.cmpi sgt, {left}, {zero} : index")
    g.emit(f"scf.condition({goes_on}) {left} : index")
    g.emit("} do {")
    g.emit(f"^bb0({again}: index):")
    g.update(scope.enter())
    g.emit(f"scf.yield {g.define(f'arith.shrsi {again}, {one} : index')} : index")
    g.emit("}")


# Parallel loops. An iteration writes only its own row of %private, or its own
# cell of that row, so no two of them race.


@contextmanager
def private_buffer(g: Generator, scope: Scope) -> Iterator[None]:
    """Defines %private around a nest. It starts as %B, and ends up there."""
    type = g.memref((EXTENT, EXTENT))
    g.emit(f"%private = memref.alloc() : {type}")
    g.emit(f"memref.copy %B, %private : {type} to {type}")
    scope.buffers.append(Buffer("%private", type, (EXTENT, EXTENT)))
    yield
    g.emit(f"memref.copy %private, %B : {type} to {type}")
    g.emit(f"memref.dealloc %private : {type}")


def own_part(scope: Scope) -> Buffer:
    return next(buffer for buffer in scope.buffers if buffer.name == "%private")


def can_be_parallel(scope: Scope, span: Span) -> bool:
    counter = span.counter("")
    return bool(own_part(scope).shape) and counter.high - counter.low < EXTENT


def enter_parallel(scope: Scope, span: Span, counter: Expr) -> Scope:
    inner, whole = span.enter(scope, counter), own_part(scope)
    fixed = (*whole.fixed, counter - constant(counter.low))
    inner.buffers = [
        replace(buffer, is_writable=False)
        for buffer in scope.buffers
        if buffer != whole
    ] + [replace(whole, shape=whole.shape[1:], fixed=fixed)] * 3
    inner.is_parallel = True
    return inner


def independent_loop(
    g: Generator, scope: Scope, span: Span, head: Head, depth: int
) -> None:
    """A sequential loop that may be marked `parallel`."""
    g.emit(f"{head.text}{head.suffix} {{")
    inner = enter_parallel(scope, span, head.counter())
    g.block(inner, depth - 1)
    g.close(inner, "", [])
    g.emit("}")


def parallel_loop(g: Generator, scope: Scope, span: Span, depth: int) -> None:
    kinds = ["affine.parallel"] * is_affine(*span.lower, *span.upper)
    kind = g.random.choice(kinds + ["scf.parallel", "scf.forall"])
    reduces = g.type == "i32" and kind != "scf.forall" and g.chance(0.4)
    name = g.fresh("i" if kind == "affine.parallel" else "k")
    if kind == "affine.parallel":
        lower, upper = (
            f"{pick}({g.affine_list(bounds)})" if bounds[1:] else g.affine_list(bounds)
            for pick, bounds in (("max", span.lower), ("min", span.upper))
        )
        step, reduction = str(span.step), ' reduce ("addi")'
    else:
        lower = evaluate_bound(g, span.lower, "max", "index")
        upper = evaluate_bound(g, span.upper, "min", "index")
        step, reduction = g.evaluate(constant(span.step)), f" init ({g.value(scope)})"
    head = f"{kind} ({name}) = ({lower}) to ({upper}) step ({step})"
    results = g.open(head + reduction * reduces, int(reduces))
    inner = enter_parallel(scope, span, span.counter(name))
    g.block(inner, depth - 1)
    g.close(inner, "", [])
    if reduces and kind == "affine.parallel":
        g.emit(f"affine.yield {g.value(inner)} : i32")
    elif reduces:
        left, right = g.fresh(), g.fresh()
        g.emit(f"scf.reduce({g.value(inner)} : i32) {{")
        g.emit(f"^bb0({left}: i32, {right}: i32):")
        total = g.define(f"arith.addi {left}, {right} : i32")
        g.emit(f"scf.reduce.return {total} : i32")
        g.emit("}")
    g.emit("}")
    scope.values += results
