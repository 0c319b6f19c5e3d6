"""A guard strategy: test for equality wherever the pass tests for `>=`."""

import json
import sys

problems = json.load(sys.stdin)
for guard in problems["guards"]:
    guard["answer"] = guard["answer"].replace(">=", "=")
json.dump(problems, sys.stdout, indent=2)
