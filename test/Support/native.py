"""Runs every public function of a module natively, on made-up inputs.

The module goes through --lower-affine, gains checks and a driver, and runs in one
mlir-runner process. Harness.cpp chooses the inputs and digests the outcomes.
"""

from pathlib import Path

import toolchain
from native_checks import add_alignment_checks, add_checks
from native_driver import add_driver
from native_order import keep_marks, replace_streams, reverse_parallel_loops

BUFFERIZE = "--one-shot-bufferize=allow-return-allocs-from-loops"
TO_LLVM = [
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--finalize-memref-to-llvm=use-generic-functions",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]

# For each function, the outcome of each run by the description of its inputs.
Outcomes = dict[str, dict[str, str]]


def execute(
    module: str, distinct_args: bool, seconds: int = 20, backwards: bool = False
) -> Outcomes:
    """A function that takes more than `seconds`, over all its runs, traps. With
    `backwards`, each loop that is parallel, or marked so, starts at its end."""
    flags = ["--lower-affine", "--mlir-print-local-scope"]
    if "tensor<" in module:
        flags += [BUFFERIZE, "--convert-bufferization-to-memref"]
    plain = toolchain.run(
        "mlir-opt", flags, keep_marks(module) if backwards else module
    )
    if backwards:
        plain = reverse_parallel_loops(plain)
    checked = add_checks(replace_streams(plain))
    driven = add_driver(checked, distinct_args, seconds)
    lowered = toolchain.run("mlir-opt", ["--verify-each=false", *TO_LLVM], driven)
    harness = toolchain.BUILD_DIR.resolve() / "lib/libPolyPerfectHarness.so"
    flags = ["--O0", "-e=harnessMain", "--entry-point-result=void"]
    # Copies between strided memrefs call MLIR's runtime library.
    runtime = (
        Path(toolchain.find("mlir-opt")).parents[1] / "lib/libmlir_c_runner_utils.so"
    )
    flags.append(f"--shared-libs={harness},{runtime}")
    printed = toolchain.run("mlir-runner", flags, add_alignment_checks(lowered))
    outcomes: Outcomes = {}
    for line in printed.splitlines():
        name, inputs, outcome = line.split("\t")
        outcomes.setdefault(name, {})[inputs] = outcome
    return outcomes
