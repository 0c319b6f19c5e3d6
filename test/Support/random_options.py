"""Draws a pass and its options."""

import random
import re
from dataclasses import dataclass, replace

PASSES = [
    "affine-loop-perfection",
    "perfect-for-cgra",
    "perfect-for-tiling",
    "perfect-for-hls",
    "perfect-for-cpu",
]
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
    "guard-cost": [""] * 3 + ["area", "area", "executions"],
    "scope": [""] * 3 + ["function"],
    "tensors": [""] * 3 + ["values"],
}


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

    def may_keep_forks(self) -> bool:
        """The search for these targets makes no nest perfect for its own sake."""
        return self.name in PASSES[3:] or (
            self.has("profitable") and self.has("target=(hls|cpu)")
        )

    def plus(self, word: str) -> "Setting":
        return replace(self, options=f"{self.options} {word}".strip())


def draw_options(chooser: random.Random, name: str, fixed: str) -> str:
    """Leaves most of a pipeline's options at its own defaults. Options may
    contradict each other."""
    chosen = {option: chooser.choice(values) for option, values in CHOICES.items()}
    if name != PASSES[0]:
        chosen = {
            option: value
            for option, value in chosen.items()
            if chooser.random() < (0.8 if option == "distinct-args" else 0.2)
        }
    if name == PASSES[1]:
        chosen["host-loops"] = chooser.choice(["", "", "none"])
    if name == PASSES[0]:
        chosen["target"] = chooser.choice(["", "", "hls", "cpu"])
    if name not in PASSES[1:3] and not chosen.get("flatten") and "flatten" not in fixed:
        chosen["parallel"] = chooser.choice(["", "", "", "true"])
    given = [word.split("=")[0] for word in fixed.split()]
    words = [f"{k}={v}" for k, v in chosen.items() if v and k not in given]
    return " ".join([*words, fixed]).strip()
