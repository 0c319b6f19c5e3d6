"""read_page.py {text,grids,svg} PAGE

Checks that an HTML report is self-contained. Then prints its text, its pictures
as grids of letters, or the first picture as it is downloaded.
"""

import base64
import re
import sys
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path
from typing import Optional
from xml.etree import ElementTree

TAGS = """html head meta title style body h1 h2 h3 h4 p a table tr th td section div
pre figure figcaption svg rect path text""".split()
SVG = "{http://www.w3.org/2000/svg}"
DOWNLOAD = "data:image/svg+xml;base64,"


class Page(HTMLParser):
    def __init__(self, source: str):
        super().__init__()
        self.texts: list[str] = []
        self.downloads: list[str] = []
        self.feed(source)
        assert self.downloads == re.findall(r"<svg.*?</svg>\n", source, re.DOTALL)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Optional[str]]]) -> None:
        assert tag in TAGS, tag
        link = dict(attrs).get("href") or "#"
        if not link.startswith("#"):
            assert link.startswith(DOWNLOAD), link
            self.downloads.append(base64.b64decode(link[len(DOWNLOAD) :]).decode())

    def handle_data(self, data: str) -> None:
        if data.strip():
            self.texts.append(data)


def print_grid(svg: str) -> None:
    """A cell has the first letter of each mark but the hull's; idle is `x`."""
    root = ElementTree.fromstring(svg)
    cells: dict[tuple[int, int], str] = defaultdict(str)
    for path in root.iter(SVG + "path"):
        if title := path.findtext(SVG + "title"):
            letter = {"it": "", "id": "x"}.get(title[:2], title[0])
            for x, y in re.findall(r"M(\d+) (\d+)", path.attrib["d"]):
                cells[int(y), int(x)] += letter
    for row in sorted({y for y, _ in cells}):
        columns = sorted({x for _, x in cells})
        print("|", *(cells.get((row, x), ".") for x in columns), "|")
    print(*(text.text for text in root.iter(SVG + "text")), sep="; ")


def main() -> None:
    page = Page(Path(sys.argv[2]).read_text(encoding="utf-8"))
    if sys.argv[1] == "text":
        sys.stdout.buffer.write("\n".join(page.texts).encode())
    elif sys.argv[1] == "svg":
        sys.stdout.write(page.downloads[0])
    else:
        for svg in page.downloads:
            print_grid(svg)


if __name__ == "__main__":
    main()
