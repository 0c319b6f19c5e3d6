"""read_page.py {text,grids,links,svg} PAGE

Checks that an HTML report is self-contained. Then prints its text, its pictures
as grids of letters, their arrows and borders, or the first picture as it is downloaded.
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
pre span figure figcaption svg rect path text""".split()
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


def print_links(svg: str) -> None:
    """Each arrow as the positions of its cells, and each border by its later cell."""
    root = ElementTree.fromstring(svg)
    paths = list(root.iter(SVG + "path"))
    hull = next(path for path in paths if path.findtext(SVG + "title"))
    corners = re.findall(r"M(\d+) (\d+)", hull.attrib["d"])
    xs, ys = (sorted({int(corner[k]) for corner in corners}) for k in (0, 1))

    def locate(x: str, y: str) -> str:
        row = sum(start <= float(y) for start in ys) - 1
        return f"{row},{sum(start <= float(x) for start in xs) - 1}"

    # The legend has a later path of each class.
    links = {path.get("class"): path.attrib["d"] for path in reversed(paths)}
    for kind in ("flow", "order"):
        arrows = re.findall(r"M(\S+) (\S+) Q\S+ \S+ (\S+) (\S+) ", links.get(kind, ""))
        print(f"{kind}:", *(f"{locate(a, b)}>{locate(c, d)}" for a, b, c, d in arrows))
    borders = re.findall(r"M(\d+) (\d+)([hv])", links.get("tiles", ""))
    print("tiles:", *(way + locate(x, y) for x, y, way in borders))


def main() -> None:
    page = Page(Path(sys.argv[2]).read_text(encoding="utf-8"))
    if sys.argv[1] == "text":
        sys.stdout.buffer.write("\n".join(page.texts).encode())
    elif sys.argv[1] == "svg":
        sys.stdout.write(page.downloads[0])
    else:
        for svg in page.downloads:
            (print_links if sys.argv[1] == "links" else print_grid)(svg)


if __name__ == "__main__":
    main()
