"""PolyPerfect from Python: each call runs one of its programs and reads the JSON.

Sets, maps and schedules are islpy objects if islpy is installed, and else text in
isl's syntax. Their parameters are named as in `assume`: `arg0`, `arg1`... for
arguments, and `s0`, `s1`... for other sizes.
"""

from ._kernel import Kernel, Scop, load, loads
from ._legality import Cause, Legality, Witness
from ._programs import Diagnostic, Error, Location, PolyPerfectWarning
from ._result import GuardStrategy, Result
from ._trees import perfect_tree, perfect_tree_as_c
from ._verdict import Verdict

__all__ = [
    "Cause",
    "Diagnostic",
    "Error",
    "GuardStrategy",
    "Kernel",
    "Legality",
    "Location",
    "PolyPerfectWarning",
    "Result",
    "Scop",
    "Verdict",
    "Witness",
    "load",
    "loads",
    "perfect_tree",
    "perfect_tree_as_c",
]
