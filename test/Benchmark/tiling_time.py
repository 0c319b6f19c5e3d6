"""Times three kernels natively, before and after the pass, and prints the ratios.

Each side is compiled by mlir-runner at -O3 and takes its best of several runs.
"""

import argparse
from pathlib import Path

import toolchain
from native import TO_LLVM

RECIPES = {
    "schedule=isl tile-sizes=32": [
        "--affine-loop-perfection=distinct-args schedule=isl tile-sizes=32"
    ],
    "--perfect-for-tiling, upstream tiling": [
        "--perfect-for-tiling=distinct-args",
        "--affine-loop-tile=tile-size=32",
    ],
}


def update(size: int, columns: str, factor: str) -> str:
    """c = 2 c + a * factor, in the columns of each row up to `columns`."""
    matrix = f"memref<{size}x{size}xf64>"
    return f"""
    %two = arith.constant 2.0 : f64
    affine.for %i = 0 to {size} {{
      affine.for %j = 0 to {columns} {{
        %old = affine.load %c[%i, %j] : {matrix}
        %new = arith.mulf %old, %two : f64
        affine.store %new, %c[%i, %j] : {matrix}
      }}
      affine.for %k = 0 to {size} {{
        affine.for %j = 0 to {columns} {{
          %x = affine.load %a[%i, %k] : {matrix}
          %y = affine.load {factor} : {matrix}
          %old = affine.load %c[%i, %j] : {matrix}
          %term = arith.mulf %x, %y : f64
          %new = arith.addf %old, %term : f64
          affine.store %new, %c[%i, %j] : {matrix}
        }}
      }}
    }}"""


def sweep(size: int, source: str, target: str) -> str:
    matrix = f"memref<{size}x{size}xf64>"
    return f"""
    affine.for %i = 1 to {size - 1} {{
      affine.for %j = 1 to {size - 1} {{
        %north = affine.load {source}[%i - 1, %j] : {matrix}
        %south = affine.load {source}[%i + 1, %j] : {matrix}
        %west = affine.load {source}[%i, %j - 1] : {matrix}
        %east = affine.load {source}[%i, %j + 1] : {matrix}
        %down = arith.subf %north, %south : f64
        %across = arith.subf %west, %east : f64
        %new = arith.addf %down, %across : f64
        affine.store %new, {target}[%i, %j] : {matrix}
      }}
    }}"""


def kernels(size: int) -> dict[str, tuple[int, str]]:
    wide = 2 * size
    steps = sweep(wide, "%a", "%b") + sweep(wide, "%b", "%a")
    return {
        "gemm": (size, update(size, str(size), "%b[%k, %j]")),
        "syrk": (size, update(size, "affine_map<(i) -> (i + 1)>(%i)", "%a[%j, %k]")),
        "stencil": (wide, f"affine.for %t = 0 to 50 {{{steps}}}"),
    }


def seconds(module: str, size: int, repeats: int) -> float:
    matrix = f"memref<{size}x{size}xf64>"
    buffers = "".join(
        f"%{name} = memref.alloc() : {matrix}\n"
        f"linalg.fill ins(%one : f64) outs(%{name} : {matrix})\n"
        for name in "abc"
    )
    main = f"""
    func.func private @rtclock() -> f64
    func.func private @printF64(f64)
    func.func private @printNewline()
    func.func @main() {{
      %one = arith.constant 1.0 : f64
      {buffers}
      %start = call @rtclock() : () -> f64
      call @kernel(%a, %b, %c) : ({matrix}, {matrix}, {matrix}) -> ()
      %end = call @rtclock() : () -> f64
      %time = arith.subf %end, %start : f64
      call @printF64(%time) : (f64) -> ()
      call @printNewline() : () -> ()
      return
    }}
    """
    inside = module[module.index("{") + 1 : module.rindex("}")]
    flags = [flag.split("=use-generic")[0] for flag in TO_LLVM]
    lowered = toolchain.run("mlir-opt", flags, inside + main)
    libraries = Path(toolchain.find("mlir-opt")).parents[1] / "lib"
    flags = ["--O3", "--entry-point-result=void"]
    flags.append(f"--shared-libs={libraries / 'libmlir_c_runner_utils.so'}")
    return min(
        float(toolchain.run("mlir-runner", flags, lowered)) for _ in range(repeats)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Kernel | Input |", " | ".join(f"Speed-up: {r}" for r in RECIPES), "|")
    print("|---" * (2 + len(RECIPES)) + "|")
    for name, (size, body) in kernels(arguments.size).items():
        buffers = ", ".join(f"%{x}: memref<{size}x{size}xf64>" for x in "abc")
        # Inlined, its stores would be dead.
        kernel = f"func.func @kernel({buffers}) attributes {{no_inline}}"
        kernel += f" {{{body}\nreturn }}"
        sides: list[list[str]] = [[], *RECIPES.values()]
        base, *others = (
            seconds(
                toolchain.run(
                    "polyperfect-opt", [*flags, "--mlir-print-local-scope"], kernel
                ),
                size,
                arguments.repeats,
            )
            for flags in sides
        )
        ratios = " | ".join(f"{base / max(time, 1e-9):.2f}x" for time in others)
        print(f"| {name} | {base:.2f} s | {ratios} |")


if __name__ == "__main__":
    main()
