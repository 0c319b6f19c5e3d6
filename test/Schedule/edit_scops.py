"""Prints a file of scops with members of one scop replaced: KEY=TEXT."""

import json
import sys


def main() -> None:
    path, name, *changes = sys.argv[1:]
    with open(path, encoding="utf-8") as file:
        contents = json.load(file)
    (scop,) = (scop for scop in contents["scops"] if scop["name"] == name)
    scop.update(change.split("=", 1) for change in changes)
    json.dump(contents, sys.stdout, indent=2)


if __name__ == "__main__":
    main()
