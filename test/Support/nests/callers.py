"""Moves a nest into a private function, whose one call shows what may overlap."""

from nests.affine import Generator


def call_privately(g: Generator, name: str, function: str) -> str:
    """The call passes the arguments on, or one of them twice, or copies of all."""
    header = function.partition("\n")[0]
    passed = {argument: argument for argument in g.arguments}
    before, after = [], []
    kind = g.random.choice(["on", "twice", "twice", "copies"])
    if kind == "twice":
        passed.update(g.random.choice([{"%B": "%A"}, {"%y": "%x"}]))
    elif kind == "copies":
        for buffer in "%A", "%B", "%x", "%y", "%s":
            type, copy = g.arguments[buffer], f"{buffer}_copy"
            passed[buffer] = copy
            before.append(f"{copy} = memref.alloc() : {type}")
            before.append(f"memref.copy {buffer}, {copy} : {type} to {type}")
            after.append(f"memref.copy {copy}, {buffer} : {type} to {type}")
            after.append(f"memref.dealloc {copy} : {type}")
    call = (
        f"%result = func.call @{name}_callee({', '.join(passed.values())})"
        f" : ({', '.join(g.arguments.values())}) -> {g.type}"
    )
    body = [*before, call, *after, f"return %result : {g.type}"]
    callee = function.replace(f"@{name}(", f"private @{name}_callee(", 1)
    return "\n  ".join([header, *body]) + "\n}\n" + callee
