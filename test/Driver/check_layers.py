"""Prints each include in a checkout that goes against the layers of the source."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The folders of lib/, from the bottom. "" stands for the files directly in it.
LAYERS = [
    ["", "Files"],
    ["Analysis"],
    ["Build"],
    ["Model", "Raise"],
    ["Emit", "Forms", "Flatten", "Cost"],
    ["Exchange", "Report"],
    ["Driver"],
    ["Targets", "Legality", "TransformOps"],
]
HEIGHT = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def folder_of(name: str) -> str:
    return name.split("/")[0] if "/" in name else ""


def may_include(folder: str, other: str) -> bool:
    """The validator shares no rule with the pass, and only drivers call it."""
    if folder == "Validate":
        return other in ("", "Validate")
    return HEIGHT["Driver" if other == "Validate" else other] <= HEIGHT[folder]


def find_breaches(root: Path, source: Path) -> Iterator[str]:
    place = source.relative_to(root).as_posix()
    top, within = place.split("/", 1)
    folder = folder_of(within)
    known = [*HEIGHT, "Validate"]
    if top == "lib" and folder not in known:
        yield f"{place}: its folder has no layer"
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if not match:
            continue
        name, other = match[1], folder_of(match[1])
        is_of_lib = other in known if other else (root / "lib" / name).is_file()
        if top == "polyhedral":
            is_allowed = not is_of_lib and not other.startswith(("mlir", "llvm"))
        else:
            is_allowed = not is_of_lib or may_include(folder, other)
        if not is_allowed:
            yield f"{place}:{number}: may not include {name}"


def main() -> int:
    root = Path(sys.argv[1])
    breaches = [
        breach
        for top in ("lib", "polyhedral")
        for source in sorted((root / top).rglob("*"))
        if source.suffix in (".cpp", ".h")
        for breach in find_breaches(root, source)
    ]
    for breach in breaches:
        print(breach)
    return 1 if breaches else 0


if __name__ == "__main__":
    sys.exit(main())
