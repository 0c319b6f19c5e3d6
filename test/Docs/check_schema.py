"""check_schema.py SCHEMA FILE...

Checks JSON files against one of docs/schemas. It knows only the keywords that those
use. A schema lets later releases add members, but here a member that it does not
list is an error, since the schema is its documentation.
"""

import json
import sys
from pathlib import Path
from typing import Any, Iterator

TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "array": (list,),
    "object": (dict,),
}
KEYWORDS = {
    *("$schema", "$defs", "title", "description"),
    *("$ref", "type", "const", "enum", "minimum"),
    *("items", "minItems", "properties", "additionalProperties", "required"),
}


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def find_faults(value: Any, schema: Any, home: Path, place: str) -> Iterator[str]:
    """`home` is the file that holds `schema`."""
    for keyword in sorted(schema.keys() - KEYWORDS):
        yield f"{place}: the checker does not know the keyword {keyword}"
    if "$ref" in schema:
        name, _, definition = schema["$ref"].partition("#/$defs/")
        other = home.with_name(name) if name else home
        yield from find_faults(value, read(other)["$defs"][definition], other, place)
        return
    types = schema.get("type", list(TYPES))
    types = [types] if isinstance(types, str) else types
    choices = [schema["const"]] if "const" in schema else schema.get("enum", [value])
    if not any(type(value) in TYPES[name] for name in types):
        yield f"{place}: {json.dumps(value)} is no {' or '.join(types)}"
    elif value not in choices:
        yield f"{place}: {json.dumps(value)} is not among {json.dumps(choices)}"
    elif isinstance(value, (int, float)) and value < schema.get("minimum", value):
        yield f"{place}: {value} is too small"
    elif isinstance(value, list):
        if len(value) < schema.get("minItems", 0):
            yield f"{place}: too few items"
        for index, item in enumerate(value):
            yield from find_faults(item, schema["items"], home, f"{place}[{index}]")
    elif isinstance(value, dict):
        for key in schema.get("required", []):
            if key not in value:
                yield f"{place}: {key} is missing"
        listed, rest = schema.get("properties", {}), schema.get("additionalProperties")
        for key, member in value.items():
            if own := listed.get(key, rest):
                yield from find_faults(member, own, home, f"{place}.{key}")
            else:
                yield f"{place}: {key} is not in the schema"


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    schema, *files = map(Path, sys.argv[1:])
    faults = [
        fault
        for file in files
        for fault in find_faults(read(file), read(schema), schema, f"{file}: $")
    ]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
