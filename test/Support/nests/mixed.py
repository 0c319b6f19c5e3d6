"""Random nests with the features that the plain generator lacks.

The pass may decline such a nest, but must then say why.
"""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Callable

from nests import aggregates, hazards, loops
from nests.affine import Generator, Span
from nests.expressions import constant, is_affine
from nests.writer import EXTENT, Buffer, Scope

FEATURES = {
    "traps": "guarded divisions, shifts, loads, views and large allocas",
    "exits": "exit and cf.assert, ahead of the divisions that they protect",
    "lifetimes": "allocations and frees between loops, and a buffer that may be freed",
    "views": "reshaped, strided, chosen and carried memrefs, and copies",
    "tensors": "tensors, also carried, and guarded slices",
    "vectors": "vectors, also carried, and accesses with an alignment",
    "large": "loops far from zero, and large steps",
    "attributes": "polyperfect.options and polyperfect.skip on loops",
    "scf": "scf.for over index and fixed-width integers, signed and unsigned",
    "parallel": "affine.parallel, scf.parallel and scf.forall, with reductions",
    "irregular": "bounds that are loaded or not affine, and scf.while",
    "directives": "loop_name, unroll and pipeline_ii",
}
STATEMENTS: dict[str, list[Callable[[Generator, Scope], None]]] = {
    "exits": [hazards.check_then_divide, hazards.check_all_then_divide],
    "lifetimes": [hazards.allocate, hazards.free, hazards.free],
    "views": [*[aggregates.reshape] * 2, aggregates.choose_buffer, aggregates.copy],
    "tensors": [aggregates.tensor] * 5,
    "vectors": [aggregates.vector] * 3,
    "irregular": [loops.while_loop],
}
GUARDED: dict[str, list[Callable[[Generator, Scope, hazards.Body], None]]] = {
    "traps": [
        *(hazards.shift, hazards.divide_size, hazards.delinearize),
        *(hazards.divide_data, hazards.load_at_edge, hazards.large_alloca),
    ],
    "lifetimes": [hazards.load_if_live],
    "tensors": [aggregates.slice_if_long],
}
AROUND_THE_NEST = {
    "lifetimes": hazards.short_lived_buffer,
    "vectors": aggregates.aligned_buffer,
    "parallel": loops.private_buffer,
}
LOOP_OPTIONS = {
    "siblings": ["concatenate", "fuse", "distribute"],
    "statements": ["sink", "distribute"],
    "empty-loops": ["widen", "split"],
    "carry": ["cell", "innermost"],
    "guard-op": ["scf", "select"],
    "distinct-args": ["false"],
}


class MixedGenerator(Generator):
    """Uses one to three of `features`, so that none drowns the others."""

    def __init__(
        self, seed: int, trees: bool, features: list[str], index_bits: int = 64
    ) -> None:
        super().__init__(seed, trees)
        count = min(self.random.choice([1, 2, 2, 3]), len(features))
        self.features = self.random.sample(features, count)
        self.index_bits = index_bits
        self.loops_left = 5
        self.guarded = [
            hazard
            for feature in self.features
            for hazard in GUARDED.get(feature, [])
            if index_bits > 16 or hazard is not hazards.large_alloca
        ]
        # These two write memory that the iterations of a parallel loop share.
        self.race_free = [k for k in self.kinds if k not in (self.call, self.gather)]
        self.race_free = [k for k in self.race_free if k != self.view]
        for feature in self.features:
            self.kinds += [partial(kind, self) for kind in STATEMENTS.get(feature, [])]
        self.kinds += [self.guarded_statement] * 2 * bool(self.guarded)
        # Two loops of a nest may not disagree.
        self.loop_options = [
            f"{name}={self.random.choice(values)}"
            for name, values in LOOP_OPTIONS.items()
        ]
        self.is_all_scf = self.uses("scf", 0.5)

    def uses(self, feature: str, probability: float) -> bool:
        return feature in self.features and self.chance(probability)

    def statements(self, scope: Scope, low: int, high: int) -> None:
        for _ in range(self.random.randint(low, high)):
            self.random.choice(self.race_free if scope.is_parallel else self.kinds)(
                scope
            )

    def guarded_statement(self, scope: Scope) -> None:
        self.random.choice(self.guarded)(self, scope, self.update)

    def nest(self, scope: Scope) -> None:
        with ExitStack() as stack:
            for feature in self.features:
                if feature in AROUND_THE_NEST:
                    stack.enter_context(AROUND_THE_NEST[feature](self, scope))
            if "large" in self.features:
                loops.define_far_origin(self, self.index_bits)
            if self.uses("tensors", 0.5):
                aggregates.tensor(self, scope)
            if self.uses("views", 0.3):
                scope.aggregates[self.memref((EXTENT,))] = "%x"
            self.loop(scope, self.random.choice([2, 2, 3, 3]))

    def loop(self, scope: Scope, depth: int) -> None:
        if self.guarded and scope.counters and self.chance(0.4):
            hazard = self.random.choice(self.guarded)
            if not scope.is_parallel or hazard in GUARDED["traps"]:
                hazard(self, scope, lambda inner: self.unguarded_loop(inner, depth))
                return
        self.unguarded_loop(scope, depth)

    def span(self, scope: Scope) -> Span:
        span = super().span(scope)
        if scope.counters and self.uses("irregular", 0.5):
            span = replace(span, upper=[loops.irregular_bound(self, scope)])
            if self.chance(0.3):
                span = replace(span, lower=[loops.irregular_bound(self, scope)])
        elif len(scope.sizes) > 3 and self.chance(0.6):
            # A guard has just defined this size.
            span = replace(span, upper=[scope.sizes[-1]])
        return span

    def unguarded_loop(self, scope: Scope, depth: int) -> None:
        self.loops_left -= 1
        span = self.span(scope)
        attributes = self.attributes(scope)
        if scope.counters and depth == 1 and self.uses("directives", 0.3):
            span = Span([constant(0)], [self.number(2, 3)], 1)
            attributes.append("unroll = 0 : i32")
        elif depth <= 2 and self.uses("directives", 0.2):
            attributes.append("pipeline_ii = 1 : i32")
        if self.uses("parallel", 0.5) and loops.can_be_parallel(scope, span):
            loops.parallel_loop(self, scope, span, depth)
        else:
            self.sequential_loop(scope, span, depth)
        if attributes:
            self.lines[-1] += f" {{{', '.join(attributes)}}}"

    def attributes(self, scope: Scope) -> list[str]:
        attributes = []
        if self.uses("attributes", 0.4):
            options = self.random.choice(self.loop_options)
            attributes.append(f'polyperfect.options = "{options}"')
        elif scope.counters and self.uses("attributes", 0.3):
            attributes.append("polyperfect.skip")
        if self.uses("directives", 0.8):
            attributes.append(f'loop_name = "{self.fresh("loop")[1:]}"')
        return attributes

    def head(self, span: Span) -> loops.Head:
        is_forced = self.is_all_scf or not is_affine(*span.lower, *span.upper)
        if is_forced or self.uses("scf", 0.5):
            return loops.scf_for(self, span, self.index_bits)
        if self.uses("large", 0.7):
            return loops.far_affine_for(self, span, self.index_bits)
        return loops.affine_for(self, span)

    def sequential_loop(self, scope: Scope, span: Span, depth: int) -> None:
        head = self.head(span)
        count = self.random.choice([0, 1, 1, 2]) if self.carries else 0
        held = [
            t for t in scope.aggregates if not scope.is_parallel and self.chance(0.5)
        ]
        types = [self.type] * count + held
        initial = [self.value(scope) for _ in range(count)]
        initial += [scope.aggregates[type] for type in held]
        carried, results = ([self.fresh(prefix) for _ in types] for prefix in "cv")
        text = head.text
        if types:
            pairs = ", ".join(f"{c} = {value}" for c, value in zip(carried, initial))
            text = f"{', '.join(results)} = {text} iter_args({pairs})"
            text += f" -> ({', '.join(types)})"
        self.emit(f"{text}{head.suffix} {{")

        inner = span.enter(scope, head.counter())
        inner.values += carried[:count]
        inner.aggregates.update(zip(held, carried[count:]))
        row = self.memref((EXTENT,))
        if row in held:
            inner.buffers += [Buffer(inner.aggregates[row], row, (EXTENT,))] * 2
            inner.aggregates[row] = self.random.choice(["%y", inner.aggregates[row]])
        self.block(inner, depth - 1)
        yielded = [self.next(inner, name, carried[:count]) for name in carried[:count]]
        yielded += [inner.aggregates[type] for type in held]
        self.close(inner, "", [])
        if types:
            dialect = head.text.split(".")[0]
            self.emit(f"{dialect}.yield {', '.join(yielded)} : {', '.join(types)}")
        self.emit("}")
        scope.values += results[:count]
        scope.aggregates.update(zip(held, results[count:]))
