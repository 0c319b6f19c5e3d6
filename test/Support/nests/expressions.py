"""Quasi-affine expressions over SSA names.

A name tells how affine operations may use it: `%n...` is a symbol, `%k...` is
neither a symbol nor a dimension, and any other is a dimension.
"""

import re
from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class Expr:
    """An expression, and the range of its values."""

    text: str
    low: int
    high: int
    # The last operator and its operands, unless this is a name or a number.
    parts: Optional[tuple[str, "Expr", "Expr"]] = None

    def __add__(self, other: "Expr") -> "Expr":
        low, high = self.low + other.low, self.high + other.high
        return Expr(f"{self.text} + {other.text}", low, high, ("+", self, other))

    def __sub__(self, other: "Expr") -> "Expr":
        return self + other.times(-1)

    def times(self, factor: int) -> "Expr":
        low, high = sorted((self.low * factor, self.high * factor))
        parts = ("*", self, constant(factor))
        return Expr(f"({self.text}) * {factor}", low, high, parts)

    def divide(self, operator: str, by: int) -> "Expr":
        text = f"(({self.text}) {operator} {by})"
        parts = (operator, self, constant(by))
        if operator == "mod":
            return Expr(text, 0, by - 1, parts)
        return Expr(text, self.low // by, -(-self.high // by), parts)

    def named(self, name: str) -> "Expr":
        return Expr(name, self.low, self.high)


def constant(value: int) -> Expr:
    return Expr(f"{value}", value, value)


def is_affine(*expressions: Expr) -> bool:
    return not any("%k" in expression.text for expression in expressions)


def bind(kind: str, text: str) -> str:
    """Writes a map or a set with its operands."""
    names = list(dict.fromkeys(re.findall(r"%\w+", text)))
    symbols = [name for name in names if name.startswith("%n")]
    dims = [name for name in names if name not in symbols]
    operands = f"({', '.join(dims)})[{', '.join(symbols)}]"
    arrow = "->" if kind == "map" else ":"
    body = f"{operands} {arrow} ({text})".replace("%", "")
    return f"affine_{kind}<{body}>{operands}"


def affine_map(*results: Expr) -> str:
    return bind("map", ", ".join(result.text for result in results))
