"""Runs the C of a module on the inputs of native.py, with the same outcomes.

The C must compile without a warning, as C99 and as C++. Undefined behaviour traps, and
so does a pair of accesses that a `dependence` pragma denies.
"""

import re
import subprocess
import tempfile
from pathlib import Path

import toolchain
from native import Outcomes
from native_driver import GLOBAL, HEADER, Type, parse_type, take_types
from pragma_checks import add_pragma_checks
from toolchain import ToolError

WARNINGS = ["-Wall", "-Werror", "-Wno-unknown-pragmas", "-Wno-unused-label"]
# Random nests have accesses that are out of bounds, and that no defined run reaches.
WARNINGS += ["-Wno-array-bounds"]
SANITIZE = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
C_TYPES = {"i1": "bool", "i32": "int", "f32": "float", "f64": "double"}
RENAMED = {
    "malloc": "_mlir_memref_to_llvm_alloc",
    "free": "_mlir_memref_to_llvm_free",
    "__assert_fail": "harnessFail",
    "exit": "harnessExit",
}

SUPPORT = """
#include <stddef.h>
void *harnessSlots(void);
void harnessDrive(void (*)(void), const char *, int, int);
void harnessAdoptGlobals(const char *);
void harnessExternal(const char *);
void harnessAssert(int64_t);
#define SLOT(number) ((int64_t *)harnessSlots() + 32 * (number))
void harnessFail(const char *test, const char *file, unsigned line, const char *in) {
  harnessAssert(0);
  __builtin_trap();
}
"""


def c_type(type: Type, index_bits: int) -> str:
    element = re.search(r"index|[if]\d+", type.text)
    assert element
    name = f"i{index_bits}" if element[0] == "index" else element[0]
    return C_TYPES.get(name, f"int{name[1:]}_t")


def shape_of(type: Type) -> list[str]:
    return re.findall(r"(\d+|\?)x", type.text.split(",")[0])


def signature(name: str, *lists: list[Type]) -> str:
    words = [f"{len(types)} {' '.join(t.code for t in types)}" for types in lists]
    return f'"{name} {" ".join(words)}"'


class Driver:
    """Writes the C that connects the translated functions to Harness.cpp."""

    def __init__(self, code: str, index_bits: int) -> None:
        self.code, self.index_bits = code, index_bits
        self.lines = [SUPPORT]

    def head(self, name: str) -> str:
        found = re.search(rf"^\w[^(\n]* {name}\(.*\)", self.code, re.MULTILINE)
        if not found:
            raise ToolError(f"the C has no function {name}")
        return found[0]

    def scalar(self, number: int, type: Type) -> str:
        return f"*({c_type(type, self.index_bits)} *)SLOT({number})"

    def store(self, number: int, type: Type, value: str) -> str:
        if not type.text.startswith("memref"):
            return f"*({c_type(type, 64)} *)SLOT({number}) = {value};"
        shape = shape_of(type)
        if "?" in shape or "strided" in type.text:
            raise ToolError(f"cannot take {type.text} from C")
        strides = ["*".join(["1", *shape[k + 1 :]]) for k in range(len(shape))]
        words = [f"(int64_t){value}"] * 2 + ["0", *shape, *strides]
        return " ".join(f"SLOT({number})[{k}] = {w};" for k, w in enumerate(words))

    def load(self, number: int, type: Type, head: str) -> list[str]:
        if not type.text.startswith("memref"):
            return [self.scalar(number, type)]
        rank = len(shape_of(type))
        words = {f"size{k}": 3 + k for k in range(rank)} | {"offset": 2}
        words |= {f"stride{k}": 3 + rank + k for k in range(rank)}
        passed = re.findall(rf"\barg{number}_(\w+)", head)
        return [f"(void *)SLOT({number})[1]"] + [
            f"SLOT({number})[{words[part]}]" for part in passed
        ]

    def add_external(self, name: str, inputs: list[Type], results: list[Type]) -> None:
        self.lines.append(self.head(name) + " {")
        self.lines += [self.store(k, t, f"arg{k}") for k, t in enumerate(inputs)]
        self.lines.append(f"harnessExternal({signature(name, inputs, results)});")
        for k, type in enumerate(results):
            target = f"*result{k} =" if results[1:] else "return"
            self.lines.append(f"{target} {self.scalar(k, type)};")
        self.lines.append("}")

    def add_globals(self, symbols: list[tuple[str, str]]) -> None:
        types = [parse_type(text) for _, text in symbols]
        self.lines.append("static void harnessGlobals(void) {")
        for k, (name, _) in enumerate(symbols):
            self.lines.append(self.store(k, types[k], f"&{name[1:]}"))
        self.lines.append(f"harnessAdoptGlobals({signature('globals', types, [])}); }}")

    def add_call(
        self, name: str, inputs: list[Type], results: list[Type], defined: str
    ) -> None:
        """`defined` has a `1` for each run that may start."""
        head = self.head(name)
        values = [v for k, t in enumerate(inputs) for v in self.load(k, t, head)]
        self.lines.append(f"static void harnessCall_{name}(void) {{ static int run;")
        self.lines.append(f"if (\"{defined:0<64}\"[run++] == '0') return;")
        self.lines += [f"__auto_type a{k} = {v};" for k, v in enumerate(values)]
        self.lines += [
            f"{c_type(t, self.index_bits)} r{k};" for k, t in enumerate(results)
        ]
        passed = [f"a{k}" for k in range(len(values))]
        passed += [f"&r{k}" for k in range(len(results)) if results[1:]]
        target = "r0 = " if len(results) == 1 else ""
        self.lines.append(f"harnessGlobals(); {target}{name}({', '.join(passed)});")
        self.lines += [self.store(k, t, f"r{k}") for k, t in enumerate(results)]
        self.lines.append("}")


def compile_c(flags: list[str], code: str) -> None:
    toolchain.run("cxx", [*flags, "-"], code)


def execute_c(
    module: str, expected: Outcomes, distinct_args: bool, seconds: int = 20
) -> Outcomes:
    """`module` is as mlir-opt prints it. C checks no bounds, so the runs that trap in
    `expected` are skipped."""
    code = toolchain.run("polyperfect-translate", ["--mlir-to-hls"], module)
    for language in ["-xc", "-std=c99", "-pedantic"], ["-xc++"]:
        compile_c([*WARNINGS, "-fsyntax-only", *language], code)

    width = re.search(r"\bindex(?: =|,) (\d+) : i\d+", module)
    driver = Driver(code, int(width[1]) if width else 64)
    driver.add_globals(GLOBAL.findall(module))
    drives = []
    for line in module.splitlines():
        header = HEADER.match(line)
        if not header or (header[1] and line.endswith("{")):
            continue
        name = header[2]
        inputs, rest = take_types(header[3])
        results = take_types(rest[4:])[0] if rest.startswith(" -> ") else []
        if header[1]:
            driver.add_external(name, inputs, results)
            continue
        runs = expected[name].values()
        defined = "".join("01"[not outcome.startswith("trap")] for outcome in runs)
        driver.add_call(name, inputs, results, defined)
        drives.append(
            f"harnessDrive(harnessCall_{name}, {signature(name, inputs, results)},"
            f" {int(distinct_args)}, {seconds});"
        )
    main = ["int main(void) {", *drives, "}"]
    harness = toolchain.BUILD_DIR.resolve() / "lib/libPolyPerfectHarness.so"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        flags = [f"-D{old}={new}" for old, new in RENAMED.items()]
        flags += ["-w", "-std=c99", *SANITIZE, "-o", str(program), "-Wl,--no-as-needed"]
        flags += [str(harness), "-lm", "-xc"]
        compile_c(flags, "\n".join([add_pragma_checks(code), *driver.lines, *main]))
        done = subprocess.run([program], capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise ToolError(f"the C ended with {done.returncode}: {done.stderr[:2000]}")
    outcomes: Outcomes = {}
    for line in done.stdout.splitlines():
        name, inputs_text, outcome = line.split("\t")
        outcomes.setdefault(name, {})[inputs_text] = outcome
    return outcomes
