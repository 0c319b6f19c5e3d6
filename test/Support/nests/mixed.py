"""Random nests with the features that the plain generator lacks.

The pass may decline such a nest, but must then say why.
"""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Callable

from nests import aggregates, callers, frontends, hazards, limits, loops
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
    "directives": "loop_name, unroll, pipeline_ii and loop_directive",
    "limits": "bounds and tests at the ends of index, and arithmetic that wraps",
    "stack": "large allocas that seldom run, and casts to unranked memrefs",
    "poison": "bounds that are poison outside their guard, and guarded collapses",
    "claims": "sequential loops that are marked parallel, and are so",
    "distinct": "memref.distinct_objects and llvm.noalias",
    "streams": "reads and writes of a memref in an unknown memory space",
    "callees": "a private function, whose call may pass one buffer twice",
    "counters": "counted scf.while, and counters in iter_args",
    "outlined": "statements that call functions of the module",
    "flat": "subscripts of the form i * n + j",
    "neighbours": "several nests at the top level, and loops of one trip",
}
STATEMENTS: dict[str, list[Callable[[Generator, Scope], None]]] = {
    "exits": [hazards.check_then_divide, hazards.check_all_then_divide],
    "lifetimes": [hazards.allocate, hazards.free, hazards.free],
    "views": [*[aggregates.reshape] * 2, aggregates.choose_buffer, aggregates.copy],
    "tensors": [aggregates.tensor] * 5,
    "vectors": [aggregates.vector] * 3,
    "irregular": [loops.while_loop],
    "limits": [limits.wrapping_subscript],
    "stack": [hazards.unranked_cast] * 2,
    "distinct": [aggregates.distinct_objects] * 2,
    "streams": [hazards.use_stream] * 3,
    "outlined": [frontends.outlined_statement] * 8,
    "flat": [frontends.flat_update] * 12,
}
GUARDED: dict[str, list[Callable[[Generator, Scope, hazards.Body], None]]] = {
    "traps": [
        *(hazards.shift, hazards.divide_size, hazards.delinearize),
        *(hazards.divide_data, hazards.load_at_edge, hazards.large_alloca),
    ],
    "lifetimes": [hazards.load_if_live],
    "tensors": [aggregates.slice_if_long],
    "limits": [limits.compare_with_limit],
    "stack": [hazards.rare_alloca],
    "poison": [*[hazards.use_if_no_poison] * 2, hazards.collapse_if_contiguous],
}
AROUND_THE_NEST = {
    "lifetimes": hazards.short_lived_buffer,
    "vectors": aggregates.aligned_buffer,
    "parallel": loops.private_buffer,
    "limits": limits.define_limits,
    "poison": hazards.define_poison,
    "claims": loops.private_buffer,
    "distinct": aggregates.aligned_buffer,
    "flat": frontends.flat_buffer,
}
PIPELINE_DIRECTIVES = [
    "pipeline_ii = 1 : i32",
    "loop_directive = {pipeline = true, targetII = 2}",
]
LOOP_OPTIONS = {
    "siblings": ["concatenate", "fuse", "distribute"],
    "statements": ["sink", "distribute"],
    "empty-loops": ["widen", "split"],
    "carry": ["cell", "innermost"],
    "guard-op": ["scf", "select"],
    "flatten": ["true"],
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
        # Either way, each nest has such a loop in or around it.
        self.denying_loops = ""
        if self.uses("attributes", 0.4):
            self.denying_loops = self.random.choice(["outermost", "innermost"])
        if "streams" in self.features:
            self.arguments["%stream"] = hazards.stream_type(self)
            self.unaliased.append("%stream")
        if "callees" not in self.features and self.uses("distinct", 0.6):
            self.unaliased += self.random.sample(["%A", "%B", "%x", "%y", "%s"], 3)

    def function(self, name: str) -> str:
        text = super().function(name)
        if "callees" in self.features:
            return callers.call_privately(self, name, text)
        return text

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
            for around in dict.fromkeys(map(AROUND_THE_NEST.get, self.features)):
                if around:
                    stack.enter_context(around(self, scope))
            if "large" in self.features:
                loops.define_far_origin(self)
            if self.uses("distinct", 0.5):
                aggregates.distinct_objects(self, scope)
            if self.uses("tensors", 0.5):
                aggregates.tensor(self, scope)
            if self.uses("views", 0.3):
                scope.aggregates[self.memref((EXTENT,))] = "%x"
            self.loop(scope, self.random.choice([2, 2, 3, 3]))
            while self.uses("neighbours", 0.6):
                self.statements(scope, 0, 2)
                self.loop(scope, self.random.choice([1, 2]))
                self.statements(scope, 0, 1)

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
        elif self.uses("limits", 0.15):
            span = replace(span, upper=[limits.wrapped(self, scope)])
        elif self.uses("flat", 0.8):
            span = frontends.flat_span(self, scope, span)
        elif self.uses("neighbours", 0.2):
            span = replace(span, upper=[span.lower[0] + constant(1)])
        elif len(scope.sizes) > 3 and self.chance(0.6):
            # A guard has just defined this size.
            span = replace(span, upper=[scope.sizes[-1]])
        return span

    def unguarded_loop(self, scope: Scope, depth: int) -> None:
        self.loops_left -= 1
        span = self.span(scope)
        options, attributes = self.attributes(scope)
        loops_left = self.loops_left
        if scope.counters and depth == 1 and self.uses("directives", 0.3):
            span = Span([constant(0)], [self.number(2, 3)], 1)
            attributes.append("unroll = 0 : i32")
        elif depth <= 2 and self.uses("directives", 0.2):
            attributes.append(self.random.choice(PIPELINE_DIRECTIVES))
        elif self.uses("directives", 0.2):
            span = Span([constant(0)], [self.number(5, 7)], 1)
            attributes.append("unroll = 2 : i32")
        if self.uses("parallel", 0.5) and loops.can_be_parallel(scope, span):
            loops.parallel_loop(self, scope, span, depth)
        elif self.uses("claims", 0.5) and loops.can_be_parallel(scope, span):
            loops.independent_loop(self, scope, span, self.head(span), depth)
            attributes.append("parallel")
        elif not (attributes or self.denying_loops) and self.uses("counters", 0.8):
            write = [frontends.counted_while] * 3 + [frontends.carried_counter]
            self.random.choice(write)(self, scope, span, depth)
            return
        else:
            self.sequential_loop(scope, span, depth)
        places = {"outermost": not scope.counters}
        places["innermost"] = self.loops_left == loops_left
        if places.get(self.denying_loops):
            options.append("distinct-args=false")
        if options:
            attributes.append(f'polyperfect.options = "{" ".join(options)}"')
        if attributes:
            self.lines[-1] += f" {{{', '.join(attributes)}}}"

    def attributes(self, scope: Scope) -> tuple[list[str], list[str]]:
        """Returns a loop's options, and its other attributes."""
        options, attributes = [], []
        if self.uses("attributes", 0.4):
            options.append(self.random.choice(self.loop_options))
        elif scope.counters and self.uses("attributes", 0.3):
            attributes.append("polyperfect.skip")
        if self.uses("directives", 0.8):
            attributes.append(f'loop_name = "{self.fresh("loop")[1:]}"')
        return options, attributes

    def head(self, span: Span) -> loops.Head:
        is_forced = self.is_all_scf or not is_affine(*span.lower, *span.upper)
        if self.uses("limits", 0.6):
            return limits.limited_for(self, span, is_forced or self.uses("scf", 0.5))
        if is_forced or self.uses("scf", 0.5):
            return loops.scf_for(self, span)
        if self.uses("large", 0.7):
            return loops.far_affine_for(self, span)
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
