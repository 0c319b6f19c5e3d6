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


def describe_default(value: str) -> str:
    """Looks up a named constant in Options.h."""
    name = re.escape(value.rpartition("::")[2])
    header = (INCLUDE / "polyperfect/Options.h").read_text()
    constant = re.search(rf"constexpr \w+ {name} = ([\d']+);", header)
    return constant[1].replace("'", "") if constant else value.strip('"')


def describe_option(option: Record) -> list[str]:
    lines = [f"### `{option['argument']}`", "", f"{option['description']}.", ""]
    flags = re.sub(r'"\s+"', "", option["additionalOptFlags"])
    values = re.findall(r'clEnumValN\(([\w:]+),\s*"(.*?)",\s*"(.*?)"\)', flags)
    if not values:
        default = describe_default(option["defaultValue"])
        return [*lines, f"Default: `{default}`." if default else "Default: none.", ""]
    lines += ["| Value | Meaning |", "|---|---|"]
    for enumerator, name, meaning in values:
        mark = " (default)" if enumerator == option["defaultValue"] else ""
        lines.append(f"| `{name}`{mark} | {meaning} |")
    return [*lines, ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm-prefix", default="/usr/lib/llvm-22")
    prefix = parser.parse_args().llvm_prefix
    command = [f"{prefix}/bin/llvm-tblgen", "--dump-json", f"-I{prefix}/include"]
    passes = INCLUDE / "polyperfect/Passes.td"
    records = json.loads(subprocess.check_output([*command, passes]))
    lines = [PREAMBLE, ""]
    for name in records["!instanceof"]["PassBase"]:
        record = records[name]
        lines += [f"## `--{record['argument']}`", "", f"{record['summary']}.", ""]
        lines += [textwrap.dedent(record["description"]).strip(), ""]
        for option in record["options"]:
            lines += describe_option(records[option["def"]])
    print("\n".join(lines), end="")


if __name__ == "__main__":
    main()
