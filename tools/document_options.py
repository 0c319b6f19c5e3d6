"""Prints docs/options.md, which is generated from Passes.td."""

import argparse
import json
import re
import subprocess
import textwrap
from pathlib import Path
from typing import Any

INCLUDE = Path(__file__).resolve().parents[1] / "include"
PREAMBLE = """\
<!-- Generated from Passes.td: python3 tools/document_options.py > docs/options.md -->
# Passes and options

Options follow the name of their pass, separated by spaces:

```sh
polyperfect-opt --affine-loop-perfection="siblings=keep distinct-args" FILE
```

On an `affine.for`, the attribute `polyperfect.options = "siblings=keep carry=cell"`
overrides them for that nest, and `polyperfect.skip` leaves the nest alone."""

Record = dict[str, Any]


def look_up(value: str) -> str:
    """Looks up a named constant in Options.h."""
    name = re.escape(value.rpartition("::")[2])
    header = (INCLUDE / "polyperfect/Options.h").read_text()
    constant = re.search(rf"constexpr \w+ {name} = ([\d']+);", header)
    return constant[1].replace("'", "") if constant else value.strip('"')


def list_values(option: Record) -> list[tuple[str, str, str]]:
    """Returns the enumerator, the name and the meaning of each value."""
    flags = re.sub(r'"\s+"', "", option["additionalOptFlags"])
    return re.findall(r'clEnumValN\(([\w:]+),\s*"(.*?)",\s*"(.*?)"\)', flags)


def name_default(option: Record) -> str:
    names = {enumerator: name for enumerator, name, _ in list_values(option)}
    return names.get(option["defaultValue"]) or look_up(option["defaultValue"])


def describe_option(option: Record) -> list[str]:
    lines = [f"### `{option['argument']}`", "", f"{option['description']}.", ""]
    default = name_default(option)
    if not (values := list_values(option)):
        return [*lines, f"Default: `{default}`." if default else "Default: none.", ""]
    lines += ["| Value | Meaning |", "|---|---|"]
    for _, name, meaning in values:
        lines.append(f"| `{name}`{' (default)' * (name == default)} | {meaning} |")
    return [*lines, ""]


def describe_options(options: list[Record], defaults: dict[str, str]) -> list[str]:
    """`defaults` holds the options of earlier passes, which are only named here."""
    shared, changed, lines = [], [], []
    for option in options:
        name, default = option["argument"], name_default(option)
        key = option["cppName"]
        if key not in defaults:
            defaults[key] = default
            lines += describe_option(option)
        elif default == defaults[key]:
            shared.append(f"`{name}`")
        else:
            changed.append(f"`{name}={default}`")
    for title, names in ("Other defaults", changed), ("Options as above", shared):
        if names:
            lines = [f"{title}: {', '.join(names)}.", "", *lines]
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm-prefix", default="/usr/lib/llvm-22")
    prefix = parser.parse_args().llvm_prefix
    command = [f"{prefix}/bin/llvm-tblgen", "--dump-json", f"-I{prefix}/include"]
    passes = INCLUDE / "polyperfect/Passes.td"
    records = json.loads(subprocess.check_output([*command, passes]))
    lines = [PREAMBLE, ""]
    defaults: dict[str, str] = {}
    for name in records["!instanceof"]["PassBase"]:
        record = records[name]
        lines += [f"## `--{record['argument']}`", "", f"{record['summary']}.", ""]
        lines += [textwrap.dedent(record["description"]).strip(), ""]
        options = [records[option["def"]] for option in record["options"]]
        lines += describe_options(options, defaults)
    print("\n".join(lines), end="")


if __name__ == "__main__":
    main()
