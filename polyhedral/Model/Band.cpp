#include "polyhedral/Model/Band.h"

using namespace polyperfect::poly;

void Band::restrict(unsigned level, const Condition &condition) {
  for (BandStatement &statement : statements)
    if (statement.level > level)
      statement.domain.add(condition);
}

void Band::enlarge(unsigned level, Loop larger) {
  restrict(level, selectWithin(loops[level], larger, level));
  loops[level] = std::move(larger);
}

/// Substitutes in the loops from `level` on, and in the statements inside.
static void substituteFrom(Band &band, unsigned level,
                           const std::vector<Expr> &counters) {
  for (unsigned inner = level; inner < band.depth(); ++inner)
    for (auto *bounds : {&band.loops[inner].lower, &band.loops[inner].upper})
      for (Expr &bound : *bounds)
        bound = bound.substitute(counters);
  for (BandStatement &statement : band.statements)
    if (statement.level > level)
      statement.substitute(counters);
}

void Band::rebase(unsigned level, const Expr &start) {
  Loop &loop = loops[level];
  Expr lower = loop.lower.front();
  if (loop.step == 1 && lower == start)
    return;
  std::vector<Expr> counters = loopCounters(level);
  counters.push_back(lower + (Expr::loop(level) - start) * loop.step);
  substituteFrom(*this, level, counters);
  for (Expr &upper : loop.upper)
    upper = start + (upper - lower).ceilDiv(loop.step);
  loop.lower = {start};
  loop.step = 1;
}

void Band::insertUnitLoops(unsigned level, unsigned count) {
  if (count == 0)
    return;
  std::vector<Expr> counters = loopCounters(level);
  for (unsigned inner = level; inner < depth(); ++inner)
    counters.push_back(Expr::loop(inner + count));
  substituteFrom(*this, level, counters);
  loops.insert(loops.begin() + level, count, Loop{{0}, {1}});
  for (BandStatement &statement : statements)
    if (statement.level > level)
      statement.level += count;
}
