"""check_format.py STORED FRESH

Each member of the stored report must be in the fresh one, with the same type.
"""

import json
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
    stored, fresh = (Path(name).read_text() for name in sys.argv[1:])
    present = set(members(json.loads(fresh)))
    lost = set(members(json.loads(stored))) - present
    assert not lost, f"lost or changed: {sorted(lost)}"


if __name__ == "__main__":
    main()
