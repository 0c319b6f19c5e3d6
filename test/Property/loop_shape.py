"""Reads the shape of loop nests off the text that mlir-opt prints."""

import re
from dataclasses import dataclass, field

# A public function, with the private one that holds its nest, if there is one.
# Each comes after its kernels.
KERNELS = r"(?:^  func\.func private @\w+_kernel\d+\([^\n]*\n(?:   [^\n]*\n)*  }\n)*"
FUNCTION = re.compile(
    rf"{KERNELS}^  func\.func @(\w+).*?^  }}\n"
    rf"(?:{KERNELS}  func\.func private @\1_callee\(.*?^  }}\n)?",
    re.MULTILINE | re.DOTALL,
)
LAUNCH = re.compile(r"call @\w+_kernel\d+\(")
LOOP = re.compile(r"\b(affine\.for|affine\.parallel|scf\.(for|parallel|forall)) ")
TERMINATOR = re.compile(r" *(affine\.yield|scf\.yield|scf\.reduce|\^bb)")
# These mark a loop that is one statement of the nest around it.
STATEMENT = re.compile(r"polyperfect\.skip|\bunroll = 0")
PIPELINE = re.compile(r"pipeline_ii = |pipeline = true")


@dataclass
class Operation:
    head: str
    # The line that closes its last region, with the attributes.
    tail: str = ""
    children: list["Operation"] = field(default_factory=list)
    # An HLS tool unrolls the loops inside a pipelined one.
    is_in_pipeline: bool = False

    def is_opaque(self) -> bool:
        if self.is_in_pipeline:
            return True
        return bool(STATEMENT.search(self.tail)) or "scf.while " in self.head

    def launches(self) -> bool:
        return bool(LAUNCH.search(self.head)) or any(
            child.launches() for child in self.children
        )

    def is_loop(self) -> bool:
        """A loop of the host is in no nest."""
        is_level = bool(LOOP.search(self.head)) and not self.is_opaque()
        return is_level and not (self.launches() and "scf.for " in self.head)

    def holds_loop(self) -> bool:
        """Counts the operation itself."""
        if self.is_opaque():
            return False
        return self.is_loop() or any(child.holds_loop() for child in self.children)

    def holds_skipped(self) -> bool:
        """For `siblings=keep`, a skipped loop is a sibling like any other."""
        is_skipped = "polyperfect.skip" in self.tail
        return is_skipped or any(
            child.holds_skipped() for child in self.children if not self.is_loop()
        )

    def loops(self) -> list["Operation"]:
        if self.is_opaque():
            return []
        inner = [loop for child in self.children for loop in child.loops()]
        return [self] * self.is_loop() + inner


def parse(function: str) -> Operation:
    stack = [Operation("")]
    for line in function.splitlines():
        if line.lstrip().startswith("}"):
            if not line.endswith("{"):
                closed = stack.pop()
                closed.tail = line
                for child in closed.children:
                    child.is_in_pipeline = bool(PIPELINE.search(line))
            continue
        operation = Operation(line)
        if not TERMINATOR.match(line):
            stack[-1].children.append(operation)
        if line.endswith("{"):
            stack.append(operation)
    return stack[0]


def is_perfect(function: str, keeps_forks: bool) -> bool:
    for loop in parse(function).loops():
        holders = [child for child in loop.children if child.holds_loop()]
        is_fork = len(holders) > 1 or any(not child.is_loop() for child in holders)
        is_fork |= keeps_forks and any(c.holds_skipped() for c in loop.children)
        if not keeps_forks if is_fork else holders and len(loop.children) > 1:
            return False
    return True


def is_flat(function: str) -> bool:
    loops = parse(function).loops()
    return not any(child.holds_loop() for loop in loops for child in loop.children)
