"""Prints a module of random loop nests, one function for each seed.

Without --features, every nest is a tree of affine.for that can be made perfect.
"""

import argparse
from collections.abc import Iterable, Sequence

from nests.affine import Generator
from nests.frontends import outlined_functions
from nests.mixed import FEATURES, MixedGenerator
from nests.writer import EXTENT, Scope

__all__ = ["Generator", "Scope"]

PRELUDE = "".join(
    f"func.func private @probe_{type}({type}) -> {type}\n" for type in ("i32", "f32")
)
RELEASE = "".join(
    f"func.func private @release_{type}(%buffer: memref<{EXTENT}x{type}>) {{\n"
    f"  memref.dealloc %buffer : memref<{EXTENT}x{type}>\n  return\n}}\n"
    for type in ("i32", "f32")
)


def function_name(seed: int, trees: bool) -> str:
    return f"{'tree' if trees else 'band'}_{seed}"


def generate_function(
    seed: int, trees: bool, features: Sequence[str] = (), index_bits: int = 64
) -> str:
    """Returns a band, or a tree with sibling loops and loops under conditions."""
    name = function_name(seed, trees)
    if features:
        return MixedGenerator(seed, trees, list(features), index_bits).function(name)
    return Generator(seed, trees).function(name)


def make_module(functions: Iterable[str], index_bits: int = 64) -> str:
    """Adds the declarations that the functions need, and the width of `index`."""
    text = "".join(functions)
    for type in "i32", "f32":
        for callee in reversed(outlined_functions(type)):
            if callee.split()[2].partition("(")[0] + "(" in text:
                text = callee + text
    text = RELEASE * ("@release_" in text) + text
    text = PRELUDE + "func.func private @exit(i32)\n" * ("@exit(" in text) + text
    if index_bits == 64:
        return text
    layout = f"dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, {index_bits} : i32>>"
    return f"module attributes {{{layout}}} {{\n{text}}}\n"


def generate_module(
    seeds: range, trees: bool, features: Sequence[str] = (), index_bits: int = 64
) -> str:
    functions = (generate_function(seed, trees, features, index_bits) for seed in seeds)
    return make_module(functions, index_bits)


def parse_features(text: str) -> list[str]:
    names = list(FEATURES) if text == "all" else text.split(",")
    for name in names:
        if name not in FEATURES:
            raise argparse.ArgumentTypeError(f"there is no feature '{name}'")
    return names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=1, help="how many nests")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--trees", action="store_true", help="trees, not just bands")


def add_feature_arguments(parser: argparse.ArgumentParser) -> None:
    listed = "; ".join(f"{name} ({meaning})" for name, meaning in FEATURES.items())
    parser.add_argument(
        "--features",
        type=parse_features,
        default=[],
        help=f"all, or some of these with commas between: {listed}",
    )
    parser.add_argument("--index-bits", type=int, choices=[16, 32, 64])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    add_feature_arguments(parser)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    bits = options.index_bits or 64
    print(generate_module(seeds, options.trees, options.features, bits), end="")


if __name__ == "__main__":
    main()
