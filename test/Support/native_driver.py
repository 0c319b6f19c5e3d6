"""Writes the functions that connect a module to Harness.cpp."""

import itertools
import re
from dataclasses import dataclass

from toolchain import ToolError

DYNAMIC = -(2**63)
SLOTS = 64
SLOT_BYTES = 256

HEADER = re.compile(r'  func\.func (private |nested )?@("[^"]*"|[\w$.]+)(\(.*)')
GLOBAL = re.compile(r'  memref\.global (?:"\w+" )?(@\S+) : (memref<[^>]*>)')
TYPE = re.compile(
    r"(memref<((?:(?:\d+|\?)x)*))?(index|i(?:1|8|16|32|64)|f32|f64)"
    r"(?(1)(?:, strided<\[(.*)\](?:, offset: (\S+))?>)?>)"
)

DECLARATIONS = """
  func.func private @harnessSlots() -> !llvm.ptr
  func.func private @harnessDrive(() -> (), !llvm.ptr, i32, i32)
  func.func private @harnessAdoptGlobals(!llvm.ptr)
  func.func private @harnessExternal(!llvm.ptr)
"""


@dataclass
class Type:
    text: str
    # The type of the same value in the LLVM dialect.
    lowered: str
    # The form that Harness.cpp reads.
    code: str


def parse_type(declaration: str) -> Type:
    text, _, attributes = re.sub(r"^%\w+: ", "", declaration).partition(" {")
    match = TYPE.fullmatch(text)
    if not match:
        raise ToolError(f"cannot make up or compare values of type {text}")
    is_memref, extents, element, layout, offset = match.groups()
    scalar = "i64" if element == "index" else element
    if not is_memref:
        return Type(text, scalar, f"{scalar[0]} {scalar[1:]} -1 0 0")
    shape = extents.split("x")[:-1]
    strides = layout.split(", ") if layout else ["?"] * len(shape)
    fields = [scalar[0], scalar[1:], len(shape), int("llvm.noalias" in attributes)]
    fields += [offset or 0, *shape, *strides]
    arrays = f", array<{len(shape)} x i64>" * 2 if shape else ""
    return Type(
        text,
        f"!llvm.struct<(ptr, ptr, i64{arrays})>",
        " ".join(map(str, fields)).replace("?", str(DYNAMIC)),
    )


def take_types(text: str) -> tuple[list[Type], str]:
    """Parses the type or parenthesized list that starts `text`; returns the rest."""
    is_list = text.startswith("(")
    depth, start, items = 0, int(is_list), []
    for position, letter in enumerate(text + " "):
        depth += (letter in "([{<") - (letter in ")]}>")
        is_last = depth == 0 and letter == (")" if is_list else " ")
        if is_last or (is_list and depth == 1 and letter == ","):
            items.append(text[start:position].strip())
            start = position + 1
        if is_last:
            break
    if len(items) > SLOTS:
        raise ToolError(f"cannot pass more than {SLOTS} values")
    return [parse_type(item) for item in items if item], text[start:]


def spell(types: list[Type]) -> str:
    return ", ".join(type.text for type in types)


class Driver:
    """Collects the functions that connect a module to Harness.cpp."""

    def __init__(self) -> None:
        self.lines = [DECLARATIONS]
        self.main: list[str] = []
        self.numbers = itertools.count()

    def fresh(self) -> str:
        return f"%harness{next(self.numbers)}"

    def define(self, body: list[str], operation: str) -> str:
        name = self.fresh()
        body.append(f"{name} = {operation}")
        return name

    def signature(
        self, body: list[str], name: str, arguments: list[Type], results: list[Type]
    ) -> str:
        words = [re.sub(r'[\s"\\]', "_", name)]
        for types in arguments, results:
            words += [str(len(types)), *(type.code for type in types)]
        symbol = f"@harnessSignature{next(self.numbers)}"
        text = " ".join(words)
        self.lines.append(f'llvm.mlir.global internal constant {symbol}("{text}\\00")')
        return self.define(body, f"llvm.mlir.addressof {symbol} : !llvm.ptr")

    def slot(self, body: list[str], number: int) -> str:
        return self.define(
            body,
            f"llvm.getelementptr %slots[{number * SLOT_BYTES}]"
            " : (!llvm.ptr) -> !llvm.ptr, i8",
        )

    def cast(self, body: list[str], value: str, source: str, target: str) -> str:
        if source == target:
            return value
        cast = f"builtin.unrealized_conversion_cast {value} : {source} to {target}"
        return self.define(body, cast)

    def load(self, body: list[str], types: list[Type]) -> list[str]:
        values = []
        for number, type in enumerate(types):
            load = f"llvm.load {self.slot(body, number)} : !llvm.ptr -> {type.lowered}"
            value = self.define(body, load)
            values.append(self.cast(body, value, type.lowered, type.text))
        return values

    def store(self, body: list[str], values: list[str], types: list[Type]) -> None:
        for number, (value, type) in enumerate(zip(values, types)):
            value = self.cast(body, value, type.text, type.lowered)
            slot = self.slot(body, number)
            body.append(f"llvm.store {value}, {slot} : {type.lowered}, !llvm.ptr")

    def add_function(self, header: str, body: list[str], returned: str = "") -> None:
        slots = "%slots = call @harnessSlots() : () -> !llvm.ptr"
        self.lines += [f"func.func {header} {{", slots, *body, f"return {returned}}}"]

    def add_external(
        self, name: str, arguments: list[Type], results: list[Type]
    ) -> None:
        if any(type.text.startswith("memref") for type in results):
            raise ToolError(f"cannot make up the memref that @{name} returns")
        body: list[str] = []
        values = [self.fresh() for _ in arguments]
        self.store(body, values, arguments)
        signature = self.signature(body, name, arguments, results)
        body.append(f"call @harnessExternal({signature}) : (!llvm.ptr) -> ()")
        returned = ", ".join(self.load(body, results))
        listed = ", ".join(f"{v}: {type.text}" for v, type in zip(values, arguments))
        self.add_function(
            f"private @{name}({listed}) -> ({spell(results)})",
            body,
            returned and f"{returned} : {spell(results)}",
        )

    def add_globals(self, symbols: list[tuple[str, str]]) -> None:
        body: list[str] = []
        types = [parse_type(text) for _, text in symbols]
        values = [self.define(body, f"memref.get_global {s} : {t}") for s, t in symbols]
        self.store(body, values, types)
        signature = self.signature(body, "globals", types, [])
        body.append(f"call @harnessAdoptGlobals({signature}) : (!llvm.ptr) -> ()")
        self.add_function("private @harnessGlobals()", body)

    def add_call(self, name: str, arguments: list[Type], results: list[Type]) -> None:
        body: list[str] = []
        operands = ", ".join(self.load(body, arguments))
        body.append("call @harnessGlobals() : () -> ()")
        values = [self.fresh() for _ in results]
        body.append(
            (", ".join(values) + " = " if values else "")
            + f"call @{name}({operands}) : ({spell(arguments)}) -> ({spell(results)})"
        )
        self.store(body, values, results)
        symbol = f"@harnessCall{next(self.numbers)}"
        self.add_function(f"private {symbol}()", body)
        call = self.define(self.main, f"func.constant {symbol} : () -> ()")
        signature = self.signature(self.main, name, arguments, results)
        self.main.append(
            f"call @harnessDrive({call}, {signature}, %distinct, %seconds)"
            " : (() -> (), !llvm.ptr, i32, i32) -> ()"
        )


def add_driver(module: str, distinct_args: bool, seconds: int) -> str:
    """`module` is as mlir-opt prints it, with one operation on each line."""
    driver = Driver()
    kept = []
    for line in module[: module.rindex("\n}")].splitlines():
        header = HEADER.match(line)
        is_ours = header and header[2].startswith("harness")
        if header and not is_ours and not (header[1] and line.endswith("{")):
            arguments, rest = take_types(header[3])
            results = take_types(rest[4:])[0] if rest.startswith(" -> ") else []
            if header[1]:
                driver.add_external(header[2], arguments, results)
                continue
            driver.add_call(header[2], arguments, results)
        kept.append(line)
    if not driver.main:
        raise ToolError("the module has no public function to run")
    driver.add_globals(GLOBAL.findall(module))
    settings = [
        f"%distinct = arith.constant {int(distinct_args)} : i32",
        f"%seconds = arith.constant {seconds} : i32",
    ]
    driver.add_function("@harnessMain()", [*settings, *driver.main])
    return "\n".join([*kept, *driver.lines, "}"])
