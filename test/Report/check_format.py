"""check_format.py STORED FRESH MANUAL

Each member of the stored report must be in the fresh one, with the same type.
Each member of the fresh one must be named in the manual.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any, Iterator


def members(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each value, and then its type."""
    yield (*path, type(value).__name__)
    if isinstance(value, dict):
        for key, member in value.items():
            yield from members(member, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from members(item, path)


def main() -> None:
    stored, fresh, manual = (Path(name).read_text() for name in sys.argv[1:])
    present = set(members(json.loads(fresh)))
    lost = set(members(json.loads(stored))) - present
    assert not lost, f"lost or changed: {sorted(lost)}"
    keys = {key for path in present for key in path[:-1]}
    undocumented = keys - set(re.findall(r"`(\w+)`", manual))
    assert not undocumented, f"not documented: {sorted(undocumented)}"


if __name__ == "__main__":
    main()
