"""Prints functions of random scalar arithmetic, none of it undefined or poison.

Each stores all that it computes. Operands are often at the ends of their types, and
often have a narrow range that the translator can know.
"""

import random
import sys

WIDTHS = {"index": 64} | {f"i{n}": n for n in (1, 5, 8, 16, 24, 32, 33, 64)}
TOTAL = "addi subi muli andi ori xori minsi maxsi minui maxui".split()
DIVISIONS = "divsi divui remsi remui floordivsi ceildivsi ceildivui".split()
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split()
FLOAT_BINARY = "addf subf mulf divf remf maximumf minimumf".split()
FLOAT_UNARY = "absf sqrt rsqrt floor ceil round trunc roundeven".split()
FLOATS = "0.0 -0.0 0.1 -2.5 1.0e30 1.0e-30".split()
NUM_RESULTS = 12


class Function:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []

    def define(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, type: str, number: int) -> str:
        half = 1 << WIDTHS[type] - 1
        number = (number + half) % (2 * half) - half
        return self.define(f"arith.constant {number} : {type}")

    def edge(self, type: str) -> str:
        bit = self.random.choice([0, 2, 7, 31, 32, *[WIDTHS[type] - 1] * 2])
        sign = self.random.choice([-1, 1])
        return self.constant(type, sign * (1 << bit) + self.random.randint(-2, 1))

    def convert(self, value: str, source: str, target: str) -> str:
        if "index" in (source, target) and source != target:
            name = self.random.choice(["index_cast", "index_castui"])
        elif WIDTHS[source] < WIDTHS[target]:
            name = self.random.choice(["extsi", "extui"])
        elif WIDTHS[source] > WIDTHS[target]:
            name = "trunci"
        else:
            return value
        return self.define(f"arith.{name} {value} : {source} to {target}")

    def affine(self, depth: int) -> str:
        """Over operands of 33 bits at most, so that nothing overflows."""
        if depth == 0:
            return self.random.choice(["a", "b", str(self.random.randint(-3, 3))])
        kind = self.random.choice(["+", "-", "-", "*", "mod", "floordiv", "ceildiv"])
        right = self.affine(depth - 1) if kind in "+-" else self.random.randint(1, 9)
        return f"({self.affine(depth - 1)} {kind} {right})"

    def affine_operands(self, depth: int) -> str:
        types = self.random.choices(["i5", "i32", "i33"], k=2)
        both = [self.convert(self.integer(t, depth), t, "index") for t in types]
        return f"()[{', '.join(both)}]"

    def real(self, type: str, depth: int) -> str:
        kind = self.random.randrange(4) if depth > 0 else self.random.choice([0, 4])
        if kind == 0:
            source = self.random.choice(list(WIDTHS)[1:])
            name = self.random.choice(["sitofp", "uitofp"])
            value = self.integer(source, depth - 1)
            return self.define(f"arith.{name} {value} : {source} to {type}")
        if kind == 4:
            return self.define(f"arith.constant {self.random.choice(FLOATS)} : {type}")
        x = self.real(type, depth - 1)
        if kind == 1:
            name = self.random.choice(
                ["arith.negf", *map("math.".__add__, FLOAT_UNARY)]
            )
            return self.define(f"{name} {x} : {type}")
        name, y = self.random.choice(FLOAT_BINARY), self.real(type, depth - 1)
        return self.define(f"arith.{name} {x}, {y} : {type}")

    def test(self, depth: int) -> str:
        kind = self.random.randrange(4)
        if kind == 0:
            type, name = self.random.choice(["f32", "f64"]), "cmpf"
            predicate = self.random.choice(FLOAT_PREDICATES)
            a, b = self.real(type, depth), self.real(type, depth)
        elif kind == 1:
            test = f"{self.affine(2)} {self.random.choice(['>=', '>=', '=='])} 0"
            where = f"affine_set<()[a, b] : ({test})>{self.affine_operands(depth)}"
            yes, no = (
                f"{{ affine.yield {self.constant('i1', n)} : i1 }}" for n in (1, 0)
            )
            return self.define(f"affine.if {where} -> i1 {yes} else {no}")
        else:
            type, name = self.random.choice(list(WIDTHS)), "cmpi"
            predicate = self.random.choice(PREDICATES)
            a, b = self.integer(type, depth), self.integer(type, depth)
        return self.define(f"arith.{name} {predicate}, {a}, {b} : {type}")

    def integer(self, type: str, depth: int) -> str:
        if depth <= 0:
            if self.random.random() < 0.3:
                return self.edge(type)
            value = self.convert(self.random.choice(["%x", "%y"]), "i64", type)
            name = self.random.choice(["addi", "muli", "xori"])
            return self.define(f"arith.{name} {value}, {self.edge(type)} : {type}")
        kind, width = self.random.randrange(11), WIDTHS[type]
        if kind < 3:
            source = self.random.choice(list(WIDTHS))
            return self.convert(self.integer(source, depth - 1), source, type)
        if kind == 3 and type == "index":
            name = self.random.choice(["min", "max"])
            results = f"affine_map<()[a, b] -> ({self.affine(3)}, {self.affine(1)})>"
            return self.define(
                f"affine.{name} {results}{self.affine_operands(depth - 1)}"
            )
        a = self.integer(type, depth - 1)
        if kind == 3:
            name = self.random.choice(["absi", "ctlz", "cttz", "ctpop"])
            return self.define(f"math.{name} {a} : {type}")
        b, name = self.integer(type, depth - 1), self.random.choice(TOTAL)
        if kind == 4:
            return self.define(
                f"arith.select {self.test(depth - 1)}, {a}, {b} : {type}"
            )
        if kind == 5 and width > 1:
            name = self.random.choice(["shli", "shrsi", "shrui"])
            b = self.define(f"arith.remui {b}, {self.constant(type, width)} : {type}")
        elif kind == 6 and width > 1:
            # Neither 0 nor -1.
            name = self.random.choice(DIVISIONS)
            b = self.define(f"arith.ori {b}, {self.constant(type, 2)} : {type}")
            b = self.define(f"arith.andi {b}, {self.constant(type, -2)} : {type}")
        elif kind == 7 and width > 1 and type != "index":
            name = self.random.choice(["mulsi_extended", "mului_extended"])
            pair = self.define(f"arith.{name} {a}, {b} : {type}")
            self.lines[-1] = f"{pair}.low, {self.lines[-1]}"
            return pair
        return self.define(f"arith.{name} {a}, {b} : {type}")


def main() -> None:
    out = f"memref<{NUM_RESULTS}xi64>"
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        function = Function(seed)
        for k in range(NUM_RESULTS):
            type = function.random.choice(list(WIDTHS))
            value = function.convert(function.integer(type, 3), type, "i64")
            function.lines.append(f"affine.store {value}, %out[{k}] : {out}")
        print(f"func.func @f{seed}(%x: i64, %y: i64, %out: {out}) {{")
        print(*function.lines, "return\n}", sep="\n")


if __name__ == "__main__":
    main()
