"""Code that is defined only where it stands, or only in the order that it has.

A guarded hazard opens a guard, computes something that would trap, overflow the
stack or be poison outside it, and calls `body` to use that.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Callable

from nests.affine import Generator
from nests.expressions import Expr, affine_map, constant
from nests.writer import EXTENT, Buffer, Constraint, Scope

Body = Callable[[Scope], None]
# More elements than a stack holds.
HUGE = 2**24


@contextmanager
def guard(g: Generator, scope: Scope, x: Expr, low: int, high: int) -> Iterator[Scope]:
    """Opens a block that runs if `low <= x <= high`."""
    limits = [x - constant(low)] + [constant(high) - x] * (high < x.high)
    g.emit(g.branch([Constraint(limit) for limit in limits], g.chance(0.6)) + " {")
    inner = scope.enter()
    yield inner
    g.close(inner, "", [])
    g.emit("}")


def argument(g: Generator, scope: Scope) -> Expr:
    return g.random.choice(scope.sizes[:2])


def use_size(g: Generator, scope: Scope, size: Expr, body: Body) -> None:
    scope.sizes += [size] * 4
    body(scope)


def shift(g: Generator, scope: Scope, body: Body) -> None:
    size, low = argument(g, scope), g.random.randint(0, 3)
    with guard(g, scope, size, low, low + 2) as inner:
        operands = f"{g.evaluate(constant(1))}, {g.evaluate(size - constant(low))}"
        power = g.define(f"arith.shli {operands} : index", "n")
        use_size(g, inner, Expr(power, 1, 4), body)


def divide_size(g: Generator, scope: Scope, body: Body) -> None:
    size = argument(g, scope)
    with guard(g, scope, size, 1, size.high) as inner:
        name = g.random.choice(["floordivsi", "remsi", "remui", "affine"])
        if name == "affine":
            operation = (
                f"affine.apply {affine_map(Expr(f'7 ceildiv {size.text}', 1, 7))}"
            )
        else:
            operation = f"arith.{name} {g.evaluate(constant(7))}, {size.text} : index"
        use_size(g, inner, Expr(g.define(operation, "n"), 0, 7), body)


def delinearize(g: Generator, scope: Scope, body: Body) -> None:
    size = argument(g, scope)
    with guard(g, scope, size, 0, 3) as inner:
        row, column = g.fresh("n"), g.fresh("n")
        split = f"affine.delinearize_index {size.text} into (2, 2) : index, index"
        g.emit(f"{row}, {column} = {split}")
        left = g.define(f"arith.subi {g.evaluate(constant(2))}, {row} : index", "n")
        use_size(g, inner, Expr(left, 1, 2), body)


def divide_data(g: Generator, scope: Scope, body: Body) -> None:
    divisor = g.to_integer(g.term(scope)) if g.type == "f32" else g.value(scope)
    zero = g.evaluate(constant(0), "i32")
    g.emit(f"scf.if {g.define(f'arith.cmpi sgt, {divisor}, {zero} : i32')} {{")
    inner = scope.enter()
    name = g.random.choice(["divsi", "remsi", "floordivsi", "ceildivui"])
    use_integer(g, inner, g.define(f"arith.{name} %mask, {divisor} : i32"))
    body(inner)
    g.close(inner, "", [])
    g.emit("}")


def use_integer(g: Generator, scope: Scope, value: str) -> None:
    if g.type == "f32":
        value = g.define(f"arith.sitofp {value} : i32 to f32")
    scope.values.append(value)


def load_at_edge(g: Generator, scope: Scope, body: Body) -> None:
    """Loads a cell, or takes a view, that is out of bounds outside the guard."""
    index, low = g.random.choice(scope.sizes[:2] + scope.counters[:1]), 2
    with guard(g, scope, index, low, EXTENT) as inner:
        buffer = Buffer("%x", g.memref((EXTENT,)), (EXTENT,))
        offset = index - constant(low)
        if g.chance(0.5):
            type = f"memref<1x{g.type}, strided<[1], offset: ?>>"
            view = f"memref.subview %x[{g.evaluate(offset)}] [1] [1]"
            buffer = Buffer(g.define(f"{view} : {buffer.type} to {type}"), type, (1,))
            offset = constant(0)
        inner.values.append(g.read(g.address(buffer, [offset])))
        body(inner)


def large_alloca(g: Generator, scope: Scope, body: Body) -> None:
    size = argument(g, scope)
    is_static = g.chance(0.2)
    # No run passes the guard of the static one.
    with guard(g, scope, size, *((14, 14) if is_static else (0, 5))) as inner:
        type, length = g.memref((HUGE,)), ""
        if not is_static:
            type = f"memref<?x{g.type}>"
            elements = size.divide("floordiv", 6).times(HUGE) + constant(1)
            length = g.define(f"affine.apply {affine_map(elements)}")
        buffer = Buffer(g.define(f"memref.alloca({length}) : {type}"), type, (1,))
        g.write(g.value(inner), g.address(buffer, [constant(0)]))
        inner.buffers += [buffer] * 3
        body(inner)


# The stack, which gets nothing back before the function returns.


def rare_alloca(g: Generator, scope: Scope, body: Body) -> None:
    """Takes an eighth of the stack, in one iteration of the loops around."""
    chosen = [Constraint(c - constant(min(c.high, 1)), True) for c in scope.counters]
    g.emit(g.branch(chosen or [Constraint(argument(g, scope))]) + " {")
    inner, type = scope.enter(), g.memref((2**18,))
    buffer = Buffer(g.define(f"memref.alloca() : {type}"), type, (1,))
    g.write(g.value(inner), g.address(buffer, [constant(0)]))
    inner.buffers += [buffer] * 3
    body(inner)
    g.close(inner, "", [])
    g.emit("}")


def unranked_cast(g: Generator, scope: Scope) -> None:
    """Its lowering puts a descriptor on the stack."""
    type, unranked = g.memref((EXTENT,)), f"memref<*x{g.type}>"
    source = g.random.choice([b for b in scope.buffers if b.type == type])
    cast = g.define(f"memref.cast {source.name} : {type} to {unranked}")
    back = g.define(f"memref.cast {cast} : {unranked} to {type}")
    scope.buffers += [replace(source, name=back)] * 3


# Poison that is computed before the nest, and used only where it is none.


@contextmanager
def define_poison(g: Generator, scope: Scope) -> Iterator[None]:
    """Defines %n_risky, which is from 0 to 4 if `%n` is 1 or 2. For some other sizes
    it is poison, and the host's instruction mostly gives a huge number."""
    one, three, far = (g.evaluate(constant(k)) for k in (1, 3, 125))
    is_small = g.define(f"arith.cmpi ult, %n, {three} : index")
    kind = g.random.choice(["shift", "intrinsic", "flag", "constant"])
    if kind == "shift":
        amount = g.define(f"arith.select {is_small}, %n, {far} : index")
        value = g.define(f"arith.shli {one}, {amount} : index")
    elif kind == "intrinsic":
        bits = g.evaluate(scope.sizes[0].divide("mod", 3), "i64")
        count = f'"llvm.intr.cttz"({bits}) <{{is_zero_poison = true}}> : (i64) -> i64'
        value = g.define(f"arith.index_cast {g.define(count)} : i64 to index")
    elif kind == "flag":
        value = g.define(f"arith.subi {three}, %n overflow<nuw> : index")
    else:
        poison = g.define("ub.poison : index")
        value = g.define(f"arith.select {is_small}, %n, {poison} : index")
    divisor = g.define(f"arith.maxsi %n_, {one} : index")
    name = g.random.choice(["divsi", "divui", "minsi"])
    g.emit(f"%n_risky = arith.{name} {value}, {divisor} : index")
    yield


def use_if_no_poison(g: Generator, scope: Scope, body: Body) -> None:
    with guard(g, scope, scope.sizes[0], 1, 2) as inner:
        use_size(g, inner, Expr("%n_risky", 0, 4), body)


def collapse_if_contiguous(g: Generator, scope: Scope, body: Body) -> None:
    size = argument(g, scope)
    rows = f"memref<8x4x{g.type}, strided<[?, 1]>>"
    flat = f"memref<{EXTENT}x{g.type}, strided<[1]>>"
    layout = (
        f"offset: [0], sizes: [8, 4], strides: [{g.evaluate(size + constant(2))}, 1]"
    )
    matrix = g.memref((EXTENT, EXTENT))
    view = g.define(f"memref.reinterpret_cast %B to {layout} : {matrix} to {rows}")
    with guard(g, scope, size, 2, 2) as inner:
        name = g.define(f"memref.collapse_shape {view} [[0, 1]] : {rows} into {flat}")
        inner.buffers += [Buffer(name, flat, (EXTENT,))] * 3
        body(inner)


# Streams, whose accesses must run once each and in order.


def stream_type(g: Generator) -> str:
    return f'memref<{g.type}, "stream">'


def use_stream(g: Generator, scope: Scope) -> None:
    cell = g.address(Buffer("%stream", stream_type(g), ()), [])
    if g.chance(0.6):
        scope.values.append(g.read(cell))
    else:
        g.write(g.value(scope), cell)


# Calls that may not return.


def stop_if_zero(g: Generator, expression: Expr) -> None:
    if g.chance(0.5):
        g.emit(g.branch([Constraint(expression, True)], g.chance(0.5)) + " {")
        g.emit("func.call @exit(%one) : (i32) -> ()")
        g.emit("}")
    else:
        operands = f"{g.evaluate(expression)}, {g.evaluate(constant(0))}"
        holds = g.define(f"arith.cmpi ne, {operands} : index")
        g.emit(f'cf.assert {holds}, "zero"')


def check_then_divide(g: Generator, scope: Scope) -> None:
    divisor = g.term(scope) - argument(g, scope) - g.number(0, 4)
    stop_if_zero(g, divisor)
    use_integer(g, scope, g.define(f"arith.divui %mask, {g.to_integer(divisor)} : i32"))


def check_all_then_divide(g: Generator, scope: Scope) -> None:
    """One loop checks the divisors, and its sibling uses them backwards."""
    size, last = argument(g, scope), g.random.randint(1, 4)
    first, second = (Expr(g.fresh("i"), 0, last) for _ in range(2))
    g.emit(f"affine.for {first.text} = 0 to {last + 1} {{")
    stop_if_zero(g, first - size)
    g.emit("}")
    total, partial = g.fresh(), g.fresh("c")
    head = f"affine.for {second.text} = 0 to {last + 1} iter_args({partial} = %one)"
    g.emit(f"{total} = {head} -> (i32) {{")
    divisor = g.to_integer(constant(last) - second - size)
    quotient = g.define(f"arith.divui %mask, {divisor} : i32")
    g.emit(f"affine.yield {g.define(f'arith.addi {partial}, {quotient} : i32')} : i32")
    g.emit("}")
    use_integer(g, scope, total)


# Allocations and frees between loops.


def allocate(g: Generator, scope: Scope) -> None:
    """Allocates a buffer whose size may vary, and sometimes never frees it."""
    length = g.term(scope)
    length += constant(2 - length.low)
    type = f"memref<?x{g.type}>"
    buffer = Buffer(
        g.define(f"memref.alloc({g.evaluate(length)}) : {type}"), type, (2,)
    )
    for index in range(2):
        g.write(g.value(scope), g.address(buffer, [constant(index)]))
    scope.buffers += [buffer] * 2
    if g.chance(0.9):
        scope.owned.append(buffer)


def free(g: Generator, scope: Scope) -> None:
    if scope.owned:
        buffer = scope.owned.pop()
        scope.values.append(
            g.read(g.address(buffer, [constant(0)] * len(buffer.shape)))
        )
        g.emit(f"memref.dealloc {buffer.name} : {buffer.type}")
        scope.buffers = [other for other in scope.buffers if other != buffer]


@contextmanager
def short_lived_buffer(g: Generator, scope: Scope) -> Iterator[None]:
    """Defines %short around a nest, in which it is live only if `%n >= 3`."""
    type = g.memref((EXTENT,))
    release = f"memref.dealloc %short : {type}"
    if g.chance(0.6):
        release = f"func.call @release_{g.type}(%short) : ({type}) -> ()"
    g.emit(f"%short = memref.alloc() : {type}")
    g.emit(f"memref.copy %y, %short : {type} to {type}")
    with guard(g, scope, scope.sizes[0], -1, 2):
        g.emit(release)
    yield
    with guard(g, scope, scope.sizes[0], 3, 13):
        g.emit(release)


def load_if_live(g: Generator, scope: Scope, body: Body) -> None:
    with guard(g, scope, scope.sizes[0], 3, 13) as inner:
        buffer = Buffer("%short", g.memref((EXTENT,)), (EXTENT,))
        inner.values.append(g.read(g.address(buffer, [g.subscript(inner, EXTENT)])))
        inner.buffers.append(buffer)
        body(inner)
