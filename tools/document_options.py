"""Prints docs/options.md, from the help and the defaults of polyperfect-opt."""

import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PREAMBLE = """\
<!-- Generated, after a build: python3 tools/document_options.py > docs/options.md -->
# Look up an option

Options follow their pass, as in
`--affine-loop-perfection="siblings=keep distinct-args"`. Each is shown with its
default. A loop can [override them](forms.md#options-for-one-nest).
"""


@dataclass(frozen=True)
class Option:
    name: str
    meaning: str
    values: tuple[str, ...]


def read_pass(name: str, help_text: str) -> tuple[str, list[Option]]:
    """Its summary and its options, which the help indents further."""
    entry = re.search(
        rf"^( +)--{name} +- +(.*)\n((?:(?:\1 +--| +=).*\n)*)", help_text, re.M
    )
    if not entry:
        raise SystemExit(f"the help does not list --{name}")
    pattern = r"--([\w-]+)\S* +- (.*)\n((?: +=.*\n)*)"
    return entry[2], [
        Option(option, meaning, tuple(re.findall(r"^ +=(\S+)", values, re.M)))
        for option, meaning, values in re.findall(pattern, entry[3])
    ]


def read_defaults(name: str, program: Path) -> dict[str, str]:
    # The pipeline is printed even if the pass then lacks an option that it needs.
    command = [str(program), f"--{name}", "--dump-pass-pipeline"]
    done = subprocess.run(command, input="module {}", capture_output=True, text=True)
    if not (settings := re.search(rf"{name}{{(.*)}}", done.stderr)):
        raise SystemExit(f"{' '.join(command)} printed no pipeline:\n{done.stderr}")
    # That number stands for the target's own value.
    text = settings[1].replace(str(2**64 - 1), "")
    return dict(re.findall(r"([\w-]+)=([\w-]*)", text))


def describe(option: Option, default: str) -> str:
    line = f"- `{option.name}={default}`: {option.meaning}."
    others = [f"`{value}`" for value in option.values if value != default]
    return f"{line} Also {', '.join(others)}." if others else line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    program = parser.parse_args().build / "bin/polyperfect-opt"
    help_text = subprocess.check_output([program, "--help"], text=True)
    passes = (ROOT / "include/polyperfect/Passes.td").read_text()
    known: dict[Option, str] = {}
    common: set[Option] = set()
    print(PREAMBLE, end="")
    for name in re.findall(r'Pass<"([\w-]+)">', passes):
        summary, options = read_pass(name, help_text)
        # An empty list is not printed.
        defaults = {o.name: "" for o in options} | read_defaults(name, program)
        shared = [option for option in options if option in known]
        if common and common <= set(options):
            summary += ". It takes the options of `--affine-loop-perfection`"
        elif shared:
            summary += f". It takes {', '.join(f'`{o.name}`' for o in shared)}"
        if changed := [o.name for o in shared if defaults[o.name] != known[o]]:
            settings = " ".join(f"{key}={defaults[key]}" for key in changed)
            summary += f", with the defaults `{settings}`"
        print(f"\n## `--{name}`\n\n{summary}.")
        if own := {o: defaults[o.name] for o in options if o not in known}:
            print("", *(describe(*item) for item in own.items()), sep="\n")
        known |= own
        common = common or set(options)


if __name__ == "__main__":
    main()
