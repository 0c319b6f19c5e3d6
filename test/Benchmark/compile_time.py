"""Reports the work of a run with the pass, over that of parsing and printing alone.

Start-up is left out on both sides. Each file is taken once, since the pass would
answer a second copy of a nest from its cache.
"""

import argparse
from pathlib import Path

from measure import Job, add_arguments, join_files, measure, ratio, spell
from random_nests import generate_module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: random nests")
    parser.add_argument("--count", type=int, default=300, help="random nests of a kind")
    add_arguments(parser)
    arguments = parser.parse_args()
    if arguments.files:
        modules = {f"{len(arguments.files)} files": join_files(arguments.files)}
    else:
        seeds = range(arguments.count)
        modules = {
            f"{len(seeds)} random {kind}": generate_module(seeds, kind == "trees")
            for kind in ("bands", "trees")
        }
    flags = [f"--affine-loop-perfection={arguments.options}"]
    print("| Input | Parse and print | With the pass | Ratio | Remarks |")
    print("|---|---|---|---|---|")
    for name, module in modules.items():
        base, full = measure([Job([module], []), Job([module], flags)], arguments)
        print(
            f"| {name} | {spell(base, arguments)} | {spell(full, arguments)}"
            f" | {ratio(full, base)} | {full.remarks} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
