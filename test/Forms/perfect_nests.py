"""Prints random nests that are perfect already, with iter_args at any level.

They reach the rewrites of `carry` and `guard-op` in shapes that perfection itself
never makes: outer loops that swap, overwrite or drop what they carry.
"""

import argparse

import random_nests
from random_nests import Generator, Scope


class PerfectGenerator(Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(seed, trees=False)
        self.carries = self.chance(0.8)
        self.kinds += [self.conditional] * 3

    def block(self, scope: Scope, depth: int) -> None:
        if depth > 0:
            self.loop(scope, depth)
        else:
            self.statements(scope, 1, 6)
            self.update(scope)

    def next(self, scope: Scope, name: str, carried: list[str]) -> str:
        if self.lines[-1].strip() != "}":
            return super().next(scope, name, carried)
        return self.random.choice([*carried, *scope.values[-2:]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs=2, help="the first, and past the last")
    print(random_nests.PRELUDE, end="")
    for seed in range(*parser.parse_args().seeds):
        print(PerfectGenerator(seed).function(f"perfect_{seed}"), end="")


if __name__ == "__main__":
    main()
