"""polyperfect-isl, for schedules that come without MLIR."""

import os
from typing import Mapping

from . import _isl
from ._isl import IslObject
from ._programs import File, Output, run, to_flags


def _run(schedule: IslObject, options: Mapping[str, object]) -> Output:
    if isinstance(schedule, os.PathLike):
        schedule = os.path.abspath(schedule)
    else:
        schedule = File("schedule", str(schedule).encode())
    return run("polyperfect-isl", [schedule, *to_flags(options)])


def perfect_tree(schedule: IslObject, **options: object) -> IslObject:
    """The tree of one band over one sequence that has the order of `schedule`.

    That is a tree, a union map or a JSCoP, as an object, as text or in a
    `pathlib.Path`. `options` are flags of polyperfect-isl, such as `assume`.
    """
    output = _run(schedule, options)
    output.warn()
    return _isl.read("Schedule", output.stdout)


def perfect_tree_as_c(schedule: IslObject, **options: object) -> str:
    """The loops and guards of `perfect_tree`."""
    output = _run(schedule, {**options, "emit": "c"})
    output.warn()
    return output.stdout
