"""Makes translated C check its own `dependence` and `loop_tripcount` pragmas.

It reads nothing but the C. A pipeline is taken to reach out through all loops that
hold nothing else, whatever their bounds, until one says `loop_flatten off`. Cells are
compared by address, so an access through another array counts too. A false pragma
raises SIGFPE.
"""

import re

DEPENDENCE = re.compile(
    r"#pragma HLS dependence variable=(\w+) type=inter(?: direction=(\w+))?"
    r" (?:distance=(\d+) true|false)$"
)
TRIP_COUNT = re.compile(r"#pragma HLS loop_tripcount min=(\d+) max=(\d+)$")
LOOP = re.compile(r" *\w+: (for|while) ")
ARRAY = re.compile(r"(\(\(\w+ \*\)(\w+)\)|\b(\w+))\[")
DECLARATION = re.compile(r" *\w+ \w+\[")
FOREVER = 1 << 62

RUNTIME = """
#include <signal.h>
/* For each cell, and for loads and stores: the last two iterations with one. */
static struct {
  void *cell;
  long launch, at[2][2], needs[2][2][2];
} checkCells[1 << 16];
static long checkLaunch, checkNow;
/* `after` has the distances that are claimed from a load and from a store to this
   access, and `before` those from this access to a load and to a store. */
static void *checkAccess(void *cell, int stores, const long after[2],
                         const long before[2]) {
  unsigned short slot = (unsigned long)cell * 0x9e3779b97f4a7c15 >> 48;
  for (int k = 0; k < 64 && checkCells[slot].launch == checkLaunch &&
                  checkCells[slot].cell != cell; k++)
    slot++;
  __auto_type own = &checkCells[slot];
  if (own->launch != checkLaunch || own->cell != cell)
    *own = (__typeof__(*own)){cell, checkLaunch};
  for (int kind = 0; kind < 2; kind++) {
    int age = own->at[kind][0] == checkNow;
    long then = own->at[kind][age], distance = checkNow - then;
    if (then && (distance < after[kind] || distance < own->needs[kind][age][stores]))
      raise(SIGFPE);
  }
  for (int sink = 0; sink < 2; sink++) {
    long *newest = &own->needs[stores][0][sink];
    if (own->at[stores][0] != checkNow) {
      own->needs[stores][1][sink] = *newest;
      *newest = 0;
    }
    *newest = before[sink] > *newest ? before[sink] : *newest;
  }
  if (own->at[stores][0] != checkNow)
    own->at[stores][1] = own->at[stores][0];
  own->at[stores][0] = checkNow;
  return cell;
}
"""

# The least distance of each array and direction.
Claims = dict[tuple[str, str], int]


def watch_accesses(text: str, claims: Claims) -> str:
    """Sends each element of an array in `text` through `checkAccess`."""
    match = ARRAY.search(text)
    if not match:
        return text
    end, depth = match.end(), 1
    while depth or text[end : end + 1] == "[":
        depth += (text[end] == "[") - (text[end] == "]")
        end += 1
    cell = text[match.start() : end]
    address = f"&{match[0]}{watch_accesses(text[match.end() : end], claims)}"
    update = re.match(r" ([-+*/%]?)= ", text[end:])
    for stores in ([0, 1] if update[1] else [1]) if update else [0]:
        own, name = "RW"[stores], match[2] or match[3]
        after = ", ".join(str(claims.get((name, f"{own}A{k}"), 0)) for k in "RW")
        before = ", ".join(str(claims.get((name, f"{k}A{own}"), 0)) for k in "RW")
        address = (
            f"checkAccess({address}, {stores},"
            f" (long[]){{{after}}}, (long[]){{{before}}})"
        )
    watched = f"(*(__typeof__({cell}) *){address})"
    return text[: match.start()] + watched + watch_accesses(text[end:], claims)


def add_pragma_checks(code: str) -> str:
    """`code` has one statement on each line."""
    lines = code.splitlines()
    ends: dict[int, int] = {}
    opened: list[int] = []
    for number, line in enumerate(lines):
        if line.lstrip().startswith("}") and not line.endswith(";"):
            ends[opened.pop()] = number
        if line.endswith("{"):
            opened.append(number)
    pragmas: dict[int, list[str]] = {n: [] for n in ends if LOOP.match(lines[n])}
    for head, own in pragmas.items():
        while (line := lines[head + 1 + len(own)].strip()).startswith("#pragma"):
            own.append(line)
    only_parents = {
        head + 1 + len(own): head
        for head, own in pragmas.items()
        if ends.get(head + 1 + len(own)) == ends[head] - 1
    }
    checked = list(lines)
    for head, own in reversed(pragmas.items()):
        claims = {
            (match[1], direction): int(match[3] or FOREVER)
            for match in map(DEPENDENCE.match, own)
            if match
            for direction in ([match[2]] if match[2] else ["RAW", "WAR", "WAW"])
        }
        for match in filter(None, map(TRIP_COUNT.match, own)):
            trips = f"checkTrips{head}"
            checked[head] = f"long {trips} = 0; {checked[head]} {trips}++;"
            checked[
                ends[head]
            ] += f" if ({trips} < {match[1]} || {trips} > {match[2]}) raise(SIGFPE);"
        if not claims:
            continue
        for number in range(head + 1 + len(own), ends[head]):
            if not DECLARATION.match(lines[number]):
                checked[number] = watch_accesses(checked[number], claims)
        checked[head] += " checkNow++;"
        stops = "#pragma HLS loop_flatten off"
        while stops not in pragmas[head] and head in only_parents:
            if stops in pragmas[only_parents[head]]:
                break
            head = only_parents[head]
        checked[head] = "checkLaunch++; " + checked[head]
    return "\n".join([RUNTIME, *checked])
