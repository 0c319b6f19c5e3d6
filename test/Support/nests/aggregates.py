"""Statements on views, tensors and vectors."""

from collections.abc import Iterator
from contextlib import contextmanager

from nests.affine import Generator
from nests.expressions import Expr, affine_map, constant
from nests.hazards import Body, argument, guard
from nests.writer import EXTENT, Buffer, Constraint, Scope

LANES = 4


def reshape(g: Generator, scope: Scope) -> None:
    """Gives the cells of an argument a second name, with other subscripts."""
    matrix, row, element = g.memref((EXTENT, EXTENT)), g.memref((EXTENT,)), g.type
    square = (EXTENT, EXTENT)
    sizes = f"[{EXTENT}]"
    operation, type, shape = g.random.choice(
        [
            (
                f"transpose %A (i, j) -> (j, i) : {matrix} to",
                f"memref<{EXTENT}x{EXTENT}x{element}, strided<[1, {EXTENT}]>>",
                square,
            ),
            (
                f"collapse_shape %B [[0, 1]] : {matrix} into",
                g.memref((EXTENT * EXTENT,)),
                (EXTENT,),
            ),
            (
                f"expand_shape %x [[0, 1]] output_shape [16, 2] : {row} into",
                g.memref((16, 2)),
                (16, 2),
            ),
            (f"cast %A : {matrix} to", f"memref<?x?x{element}>", square),
            (
                f"subview %A[0, 1] [{EXTENT}, 1] [1, 1] : {matrix} to",
                f"memref<{EXTENT}x{element}, strided<[{EXTENT}], offset: 1>>",
                (EXTENT,),
            ),
            (
                f"subview %y[1] [8] [2] : {row} to",
                f"memref<8x{element}, strided<[2], offset: 1>>",
                (8,),
            ),
            (
                f"reinterpret_cast %B to offset: [1], sizes: {sizes}, strides: [2]"
                f" : {matrix} to",
                f"memref<{EXTENT}x{element}, strided<[2], offset: 1>>",
                (EXTENT,),
            ),
        ]
    )
    scope.buffers += [Buffer(g.define(f"memref.{operation} {type}"), type, shape)] * 3


def choose_buffer(g: Generator, scope: Scope) -> None:
    type = g.memref((EXTENT,))
    head = g.condition(scope)
    if head.startswith("scf") and g.chance(0.5):
        name = g.define(f"arith.select {head.split()[1]}, %x, %y : {type}")
    else:
        name, terminator = g.fresh(), head.split(".")[0] + ".yield"
        g.emit(f"{name} = {head} -> ({type}) {{")
        g.emit(f"{terminator} %x : {type}")
        g.emit("} else {")
        g.emit(f"{terminator} %y : {type}")
        g.emit("}")
    scope.aggregates[type] = name
    scope.buffers += [Buffer(name, type, (EXTENT,))] * 2


def copy(g: Generator, scope: Scope) -> None:
    """Copies through a buffer of its own, since arguments may overlap."""
    type = g.memref((EXTENT,))
    source, target = g.random.sample(["%x", "%y"], 2)
    name = g.define(f"memref.alloc() : {type}")
    g.emit(f"memref.copy {source}, {name} : {type} to {type}")
    if g.chance(0.5):
        g.emit(f"memref.copy {name}, {target} : {type} to {type}")
    scope.owned.append(Buffer(name, type, (EXTENT,)))
    scope.buffers += scope.owned[-1:] * 2


def distinct_objects(g: Generator, scope: Scope) -> None:
    """The two results differ from each other, but not from other memrefs, and may
    change places from one iteration to the next."""
    type, pair = g.memref((EXTENT,)), ["%x", "%aligned"]
    if g.chance(0.5):
        operands = f"{g.evaluate(g.term(scope))}, {g.evaluate(constant(2))}"
        test = g.define(f"arith.cmpi slt, {operands} : index")
        pair = [
            g.define(f"arith.select {test}, {first}, {second} : {type}")
            for first, second in (pair, pair[::-1])
        ]
    names = [g.fresh(), g.fresh()]
    operation = f"memref.distinct_objects {', '.join(pair)} : {type}, {type}"
    g.emit(f"{', '.join(names)} = {operation}")
    scope.buffers += [Buffer(name, type, (EXTENT,)) for name in names] * 3


def tensor(g: Generator, scope: Scope) -> None:
    type = f"tensor<{LANES}x{g.type}>"
    held = scope.aggregates.get(type)
    if not held or g.chance(0.15):
        values = ", ".join(g.value(scope) for _ in range(LANES))
        make = f"splat {g.value(scope)}" if g.chance(0.5) else f"from_elements {values}"
        scope.aggregates[type] = g.define(f"tensor.{make} : {type}")
        return
    element = f"{held}[{g.evaluate(g.term(scope).divide('mod', LANES))}] : {type}"
    if g.chance(0.4):
        scope.aggregates[type] = g.define(
            f"tensor.insert {g.value(scope)} into {element}"
        )
    else:
        scope.values.append(g.define(f"tensor.extract {element}"))


def slice_if_long(g: Generator, scope: Scope, body: Body) -> None:
    """Takes a slice at a constant offset, under a test of the tensor's length."""
    size, whole, part = argument(g, scope), f"tensor<?x{g.type}>", f"tensor<2x{g.type}>"
    length = g.define(f"affine.max {affine_map(size, constant(0))}")
    source = g.define(f"tensor.splat %seed[{length}] : {whole}")
    with guard(g, scope, size, 4, size.high) as inner:
        cut = g.define(f"tensor.extract_slice {source}[2] [2] [1] : {whole} to {part}")
        element = f"{cut}[{g.evaluate(constant(1))}] : {part}"
        inner.values.append(g.define(f"tensor.extract {element}"))
        body(inner)


@contextmanager
def aligned_buffer(g: Generator, scope: Scope) -> Iterator[None]:
    """Defines %aligned around a nest. It starts as %y, and ends up there."""
    type = g.memref((EXTENT,))
    g.emit(f"%aligned = memref.alloc() {{alignment = 64}} : {type}")
    g.emit(f"memref.copy %y, %aligned : {type} to {type}")
    scope.buffers.append(Buffer("%aligned", type, (EXTENT,)))
    yield
    g.emit(f"memref.copy %aligned, %y : {type} to {type}")
    g.emit(f"memref.dealloc %aligned : {type}")


def access_aligned(
    g: Generator, scope: Scope, index: str, kind: str, bytes: int
) -> None:
    memref, vector = g.memref((EXTENT,)), f"vector<{LANES}x{g.type}>"
    cell = f"%aligned[{index}] {{alignment = {bytes}}} : {memref}"
    if kind == "memref.store":
        g.emit(f"memref.store {g.value(scope)}, {cell}")
    elif kind == "vector.store":
        g.emit(f"vector.store {some_vector(g, scope)}, {cell}, {vector}")
    elif kind == "memref.load":
        scope.values.append(g.define(f"memref.load {cell}"))
        g.store(scope)
    else:
        scope.aggregates[vector] = g.define(f"vector.load {cell}, {vector}")
        lane = f"{scope.aggregates[vector]}[{g.random.randrange(LANES)}]"
        scope.values.append(g.define(f"vector.extract {lane} : {g.type} from {vector}"))
        g.store(scope)


def some_vector(g: Generator, scope: Scope) -> str:
    type = f"vector<{LANES}x{g.type}>"
    result = g.define(f"vector.broadcast {g.value(scope)} : {g.type} to {type}")
    if held := scope.aggregates.get(type):
        result = g.define(f"arith.sub{g.type[0]} {held}, {result} : {type}")
    scope.aggregates[type] = result
    return result


def vector(g: Generator, scope: Scope) -> None:
    """Accesses %aligned, and promises more alignment where a guard shows it."""
    position: Expr = g.subscript(scope, EXTENT)
    if position.high > EXTENT - LANES:
        position = position.divide("mod", EXTENT - LANES)
    index = g.evaluate(position)
    kind = g.random.choice(["memref", "vector"]) + g.random.choice([".load", ".store"])
    if g.chance(0.5):
        access_aligned(g, scope, index, kind, 4)
        return
    remainder = position.divide("mod", LANES)
    is_aligned = g.chance(0.5)
    test = Constraint(remainder if is_aligned else remainder - constant(1), is_aligned)
    g.emit(g.branch([test]) + " {")
    access_aligned(g, scope.enter(), index, kind, 16 if is_aligned else 4)
    g.emit("} else {")
    access_aligned(g, scope.enter(), index, kind, 4 if is_aligned else 16)
    g.emit("}")
