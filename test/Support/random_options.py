"""Draws a pass and its options."""

import random
import re
from dataclasses import dataclass

PASSES = ["affine-loop-perfection", "perfect-for-cgra", "perfect-for-tiling"]
# `assume-none` is left out, since random nests break its promise.
CHOICES = {
    "empty-loops": ["widen"] * 4 + ["split"] * 3 + ["keep"],
    "carry": ["iter-args", "innermost", "cell", "array"],
    "siblings": ["auto", "concatenate", "distribute", "fuse", "keep"],
    "statements": ["sink", "distribute"],
    "bounds": ["keep", "keep", "rectangular", "normalized"],
    "guards": ["irredundant", "plain", "relaxed", "minimal"],
    "guard-op": ["affine", "scf", "select"],
    "distinct-args": ["false", "true"],
    "loops": ["affine", "all", "all"],
    "schedule": ["original"] * 3 + ["isl", "pipeline"],
    "tile-sizes": [""] * 9 + ["2", "4", "3,2"],
    "profitable": [""] * 5 + ["true"],
    "flatten": [""] * 3 + ["true"],
}
# These ask for several loops or for memory, so with `flatten` they are an error.
NOT_WITH_FLATTEN = re.compile(
    r"siblings=(keep|distribute|fuse)|statements=distribute|empty-loops=split"
    r"|carry=(cell|array)"
)


@dataclass(frozen=True)
class Setting:
    """One way to run the tool on a module."""

    name: str
    options: str
    index_bits: int = 64
    # The input goes through --lower-affine first.
    is_lowered: bool = False

    def flag(self) -> str:
        return f"--{self.name}={self.options}"

    def has(self, option: str) -> bool:
        """`option` is a name, or `name=value`."""
        return bool(re.search(rf"(^| ){option}(?!=false)\b", self.options))

    def is_pipeline(self) -> bool:
        return self.name != PASSES[0]

    def has_distinct_args(self) -> bool:
        if self.is_pipeline():
            return not self.has("distinct-args=false")
        return self.has("distinct-args")


def draw_options(chooser: random.Random, name: str, fixed: str) -> str:
    """Leaves most of a pipeline's options at its own defaults."""
    chosen = {option: chooser.choice(values) for option, values in CHOICES.items()}
    if name != PASSES[0]:
        chosen = {k: v for k, v in chosen.items() if chooser.random() < 0.2}
        chosen.pop("flatten", None)
    given = [word.split("=")[0] for word in fixed.split()]
    if NOT_WITH_FLATTEN.search(fixed):
        chosen.pop("flatten", None)
    words = [f"{k}={v}" for k, v in chosen.items() if v and k not in given]
    if Setting(name, " ".join([*words, fixed])).has("flatten"):
        words = [word for word in words if not NOT_WITH_FLATTEN.match(word)]
    return " ".join([*words, fixed]).strip()
