"""Reports the time and the peak memory of the pass over those of parsing and printing.

Both are whole processes on one thread, measured in turns.
"""

import argparse
from pathlib import Path

from measure import measure
from random_nests import generate_module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: random nests")
    parser.add_argument("--options", default="", help="options of the pass")
    parser.add_argument(
        "--count", type=int, default=1000, help="random nests of a kind"
    )
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    modules = {str(path): path.read_text() for path in arguments.files} or {
        f"{arguments.count} random {kind}": generate_module(
            range(arguments.count), kind == "trees"
        )
        for kind in ("bands", "trees")
    }
    flags = [f"--affine-loop-perfection={arguments.options}"]
    print("| Input | Parse and print | With the pass | Time | Memory | Remarks |")
    print("|---|---|---|---|---|---|")
    for name, module in modules.items():
        base, full = measure([(module, []), (module, flags)], arguments.repeats)
        print(
            f"| {name} | {base.seconds:.2f} s, {base.peak_megabytes:.0f} MB"
            f" | {full.seconds:.2f} s, {full.peak_megabytes:.0f} MB"
            f" | {full.seconds / base.seconds:.2f}x"
            f" | {full.peak_megabytes / base.peak_megabytes:.2f}x | {full.remarks} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
