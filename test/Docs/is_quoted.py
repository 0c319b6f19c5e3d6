"""Fails unless standard input stands, as one code block, in a Markdown file."""

import re
import sys
from pathlib import Path

text = sys.stdin.read()
blocks = re.findall(r"^```\w*\n(.*?)^```$", Path(sys.argv[1]).read_text(), re.M | re.S)
if text not in blocks:
    sys.exit(f"{sys.argv[1]} has no code block with this text:\n{text}")
