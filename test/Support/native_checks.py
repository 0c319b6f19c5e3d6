"""Makes undefined behaviour trap, in a module that has been through --lower-affine.

Modules are as mlir-opt prints them, with one operation on each line.
"""

import itertools
import re
from typing import Optional

VALUE = r"%[\w#$.-]+"
ACCESS = re.compile(
    rf"memref\.(?:load|store \S+,) ({VALUE})\[(.*?)\](?: \{{.*\}})? : (memref<.*>)$"
)
TRANSFER = re.compile(
    rf"vector\.transfer_(?:read|write \S+,) ({VALUE})\[(.+?)\].* : .*(memref<[^>]*>)"
)
SUBVIEW = re.compile(
    rf"memref\.subview ({VALUE})\[(.+?)\] \[(.+?)\] \[(.+?)\]"
    r".* : (memref<.*>) to memref"
)
DIVISION = re.compile(
    rf"arith\.(?:floor|ceil)?(?:div|rem)[su]i \S+, ({VALUE}).* : (i\d+|index)$"
)
ASSERTION = re.compile(rf"cf\.assert ({VALUE}),")
ALIGNED = re.compile(
    rf"llvm\.(?:load|store \S+,) ({VALUE}) \{{alignment = (\d+) : i64\}} :"
)
INDEX_WIDTH = re.compile(r"^module .*\bindex(?: =|,) (\d+) : i\d+.*", re.MULTILINE)
INDEX_CONSTANT = re.compile(r"(.* = arith\.constant) (-?\d+) : index$")
INDEX_ARITHMETIC = re.compile(
    rf" *({VALUE}) = (arith\.(?!cmpi)\w+) ({VALUE}), ({VALUE})[^,]* : index$"
)
TO_INDEX = re.compile(rf" *({VALUE}) = (arith\.index_cast.* to index)$")
INDEX_LOOP = re.compile(
    rf"scf\.for ({VALUE}) = \S+ to \S+ step ({VALUE})(?!.* : i\d+ \{{$)"
)

SIGNATURES = {
    "CheckIndex": 2,
    "CheckSlice": 4,
    "CheckDivisor": 1,
    "CheckLive": 1,
    "CheckCounter": 2,
    "Assert": 1,
}


class Checker:
    def __init__(self, index_bits: Optional[int]) -> None:
        self.lines: list[str] = []
        self.numbers = itertools.count()
        self.index_bits = index_bits
        self.may_have_freed = False

    def define(self, operation: str) -> str:
        name = f"%check{next(self.numbers)}"
        self.lines.append(f"{name} = {operation}")
        return name

    def index(self, text: str) -> str:
        return text if text[0] == "%" else self.define(f"arith.constant {text} : index")

    def call(self, name: str, *operands: str) -> None:
        listed = ", ".join(self.index(operand) for operand in operands)
        types = ", ".join(["index"] * SIGNATURES[name])
        self.lines.append(f"func.call @harness{name}({listed}) : ({types}) -> ()")

    def extent(self, memref: str, type: str, dimension: int) -> str:
        extent = type[len("memref<") :].split("x")[dimension]
        if extent != "?":
            return extent
        return self.define(
            f"memref.dim {memref}, {self.index(str(dimension))} : {type}"
        )

    def check_access(self, memref: str, indices: str, type: str) -> None:
        for dimension, index in enumerate(indices.split(", ") if indices else []):
            self.call("CheckIndex", index, self.extent(memref, type, dimension))
        if self.may_have_freed:
            pointer = f"memref.extract_aligned_pointer_as_index {memref}"
            self.call("CheckLive", self.define(f"{pointer} : {type} -> index"))

    def check_transfer(self, line: str, memref: str, indices: str, type: str) -> None:
        """Of a vector with one dimension, and without a mask."""
        lanes = re.search(r"vector<(\d+)x[a-z]", line)
        others = line.partition("]")[2].count("%") - ("transfer_read" in line)
        if not lanes or others:
            return
        listed = indices.split(", ")
        moving = re.search(r"permutation_map = .*? -> \((\w+)\)", line)
        for dimension, index in enumerate(listed):
            extent = self.extent(memref, type, dimension)
            if f"d{dimension}" != (moving[1] if moving else f"d{len(listed) - 1}"):
                self.call("CheckIndex", index, extent)
            elif "in_bounds = [true]" in line:
                self.call("CheckSlice", index, lanes[1], "1", extent)
            else:
                self.call("CheckIndex", index, str(2**63 - 1))

    def wrap(self, result: str, narrow: str) -> None:
        cast = f"arith.index_cast {narrow} : i{self.index_bits} to index"
        self.lines.append(f"{result} = {cast}")

    def narrow(self, value: str) -> str:
        return self.define(f"arith.index_cast {value} : index to i{self.index_bits}")

    def add_narrowed(self, line: str, bits: int) -> None:
        """The host's `index` has 64 bits, so this computes in a narrow integer."""
        half = 2 ** (bits - 1)
        if match := INDEX_CONSTANT.match(line):
            wrapped = (int(match[2]) + half) % (2 * half) - half
            self.lines.append(f"{match[1]} {wrapped} : index")
        elif match := INDEX_ARITHMETIC.match(line):
            operands = f"{self.narrow(match[3])}, {self.narrow(match[4])}"
            self.wrap(match[1], self.define(f"{match[2]} {operands} : i{bits}"))
        elif match := TO_INDEX.match(line):
            self.wrap(match[1], self.narrow(self.define(match[2])))
        else:
            self.lines.append(line)
        if match := INDEX_LOOP.search(line):
            following = self.define(f"arith.addi {match[1]}, {match[2]} : index")
            self.call("CheckCounter", following, str(half - 1))

    def add(self, line: str) -> None:
        if match := ACCESS.search(line):
            self.check_access(*match.groups())
        elif match := TRANSFER.search(line):
            self.check_transfer(line, *match.groups())
        elif match := SUBVIEW.search(line):
            lists = (part.split(", ") for part in match.groups()[1:4])
            for dimension, numbers in enumerate(zip(*lists)):
                extent = self.extent(match[1], match[5], dimension)
                self.call("CheckSlice", *numbers, extent)
        elif match := DIVISION.search(line):
            divisor, type = match.groups()
            if type != "index":
                divisor = self.define(f"arith.index_cast {divisor} : {type} to index")
            self.call("CheckDivisor", divisor)
        elif match := ASSERTION.search(line):
            self.call(
                "Assert", self.define(f"arith.index_castui {match[1]} : i1 to index")
            )
            # The assertion stays: LLVM may move a division above a mere call.
        if self.index_bits:
            self.add_narrowed(line, self.index_bits)
        else:
            self.lines.append(line)


def add_checks(module: str) -> str:
    """Also drops the module's index width, and makes its arithmetic wrap there."""
    width = INDEX_WIDTH.search(module)
    checker = Checker(int(width[1]) if width and int(width[1]) < 64 else None)
    if width:
        module = module.replace(width[0], "module {")
    body = module[: module.rindex("\n}")]
    for function in re.split(r"^(?=  func\.func )", body, flags=re.MULTILINE):
        checker.may_have_freed = bool(re.search(r"memref\.dealloc|call @", function))
        for line in function.splitlines():
            checker.add(line)
    for name, count in SIGNATURES.items():
        types = ", ".join(["index"] * count)
        checker.lines.append(f"  func.func private @harness{name}({types})")
    return "\n".join([*checker.lines, "}\n"])


def add_alignment_checks(module: str) -> str:
    """`module` is in the LLVM dialect, where each access states its address."""
    lines = []
    for number, line in enumerate(module[: module.rindex("\n}")].splitlines()):
        if match := ALIGNED.search(line):
            lines += [
                f"%bytes{number} = llvm.mlir.constant({match[2]} : i64) : i64",
                f"llvm.call @harnessCheckAlignment({match[1]}, %bytes{number})"
                " : (!llvm.ptr, i64) -> ()",
            ]
        lines.append(line)
    return "\n".join([*lines, "llvm.func @harnessCheckAlignment(!llvm.ptr, i64)", "}"])
