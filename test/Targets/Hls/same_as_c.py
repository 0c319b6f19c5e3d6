"""Fails unless C code computes what the functions of an MLIR file do.

Both become shared libraries, and each function runs in both on the same inputs.
Arguments are f32, index, or memrefs of f32 with a static shape; a result is f32.
"""

import argparse
import ctypes
import itertools
import math
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import toolchain

FUNCTION = re.compile(r"func\.func @(\w+)\((.*?)\)( -> f32)?")
SIZES = -3, 0, 1, 5, 8
TO_LLVM = [
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-func-to-llvm=use-bare-ptr-memref-call-conv",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
HEADERS = "stdbool.h", "stddef.h", "stdint.h", "math.h"


def link(compiler: str, flags: list[str], library: Path) -> ctypes.CDLL:
    subprocess.run([compiler, "-shared", "-fPIC", *flags, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def compile_mlir(compiler: str, text: str, folder: Path) -> ctypes.CDLL:
    lowered = toolchain.run("mlir-opt", TO_LLVM, text)
    module = toolchain.run("mlir-translate", ["--mlir-to-llvmir"], lowered)
    code = str(folder / "before.o")
    flags = ["-O0", "--relocation-model=pic", "--filetype=obj", "-o", code]
    toolchain.run("llc", flags, module)
    return link(compiler, [code], folder / "before.so")


def call(function: Any, types: list[str], sizes: tuple[int, ...]) -> list[bytes]:
    """Returns the result and the contents of each buffer."""
    numbers, remaining = random.Random(0), iter(sizes)
    arguments: list[Any] = []
    for type in types:
        if type == "index":
            arguments.append(ctypes.c_ssize_t(next(remaining)))
        elif type == "f32":
            arguments.append(ctypes.c_float(numbers.uniform(1, 2)))
        else:
            length = math.prod(map(int, re.findall(r"(\d+)x", type)))
            values = [numbers.uniform(1, 2) for _ in range(length)]
            arguments.append((ctypes.c_float * length)(*values))
    result = ctypes.c_float(function(*arguments) or 0)
    return [bytes(value) for value in (result, *arguments)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("mlir", type=Path)
    parser.add_argument("c")
    options = parser.parse_args()
    text = toolchain.run("mlir-opt", [], options.mlir.read_text())
    functions = FUNCTION.findall(text)
    differences = [] if functions else ["no function to compare"]
    with tempfile.TemporaryDirectory() as folder:
        before = compile_mlir(options.compiler, text, Path(folder))
        includes = [flag for header in HEADERS for flag in ("-include", header)]
        flags = ["-x", "c", "-std=c99", "-ffp-contract=off", *includes, options.c]
        after = link(options.compiler, flags, Path(folder) / "after.so")
        for name, signature, result in functions:
            types = re.findall(r": (\w+(?:<.*?>)?)", signature)
            pair = before[name], after[name]
            for function in pair:
                function.restype = ctypes.c_float if result else None
            for sizes in itertools.product(SIZES, repeat=types.count("index")):
                if call(pair[0], types, sizes) != call(pair[1], types, sizes):
                    differences.append(f"@{name} differs at sizes {sizes}")
                    break
    print(*differences, sep="\n")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
