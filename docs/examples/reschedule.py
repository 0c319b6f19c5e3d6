"""Gives each scop of a file the schedule that isl's scheduler finds."""

import json
import sys

import islpy as isl  # type: ignore[import]

with open(sys.argv[1], encoding="utf-8") as file:
    scops = json.load(file)

for scop in scops["scops"]:
    dependences = isl.UnionMap(scop["dependences"])
    constraints = (
        isl.ScheduleConstraints.on_domain(isl.UnionSet(scop["domain"]))
        .set_validity(dependences)
        .set_proximity(dependences)
    )
    scop["schedule"] = constraints.compute_schedule().to_str()

json.dump(scops, sys.stdout, indent=2)
