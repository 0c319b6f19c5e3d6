"""Runs a reproducer of polyperfect-validate by the command in its second line."""

import sys
from pathlib import Path

import toolchain

if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    for stage in text.splitlines()[1].removeprefix("// ").split("|"):
        tool, *flags = (word for word in stage.split() if word != "FILE")
        text = toolchain.run(tool, flags, text)
    print(text, end="")
