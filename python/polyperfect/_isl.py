"""isl's text, and the objects that islpy makes of it."""

import importlib
import re
from typing import Any, Iterable, Mapping

#: An islpy object if islpy is installed, and else its text.
IslObject = Any

# isl writes a product as 2p0, so a name may follow a digit.
_NAME = re.compile(r"[A-Za-z_]\w*")


def read(kind: str, text: str) -> IslObject:
    """`kind` is the class of islpy, such as "UnionMap"."""
    try:
        islpy = importlib.import_module("islpy")
    except ImportError:
        return text
    # Python imports any folder of that name, such as a conda environment.
    if getattr(islpy, "__file__", None) is None:
        return text
    return getattr(islpy, kind).read_from_str(islpy.DEFAULT_CONTEXT, text)


def rename(text: str, names: Mapping[str, str]) -> str:
    return _NAME.sub(lambda name: names.get(name[0], name[0]), text)


def name_sizes(parameters: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """From the numbered names of a file to those of messages."""
    return {one["name"]: one.get("size", one["name"]) for one in parameters}
