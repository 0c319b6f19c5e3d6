#include "polyhedral/Chain.h"

#include "polyhedral/Estimate.h"

using namespace polyperfect::poly;

void Chain::restrict(unsigned level, const Condition &condition) {
  for (Link &statement : statements)
    if (statement.level > level)
      statement.domain.add(condition);
}

void Chain::enlarge(unsigned level, Loop larger) {
  restrict(level, selectWithin(loops[level], larger, level));
  loops[level] = std::move(larger);
}

void Chain::keepOneBound(unsigned level, std::vector<Expr> Loop::*side,
                         Parameters &parameters) {
  if ((loops[level].*side).size() == 1)
    return;
  bool isLower = side == &Loop::lower;
  std::vector<Expr> bounds, invariant;
  for (const Expr &bound : loops[level].*side)
    (bound.depth() == 0 ? invariant : bounds).push_back(bound);
  if (!invariant.empty())
    bounds.push_back(isLower ? parameters.maximum(invariant)
                             : parameters.minimum(invariant));
  loops[level].*side = bounds;
  if (bounds.size() == 1)
    return;
  Loop larger = loops[level];
  larger.*
      side = {cheapestBound(outermost(level + 1), bounds, side, parameters)};
  // The stride would start at another place.
  if (isLower)
    larger.step = 1;
  enlarge(level, std::move(larger));
}

/// Substitutes in the loops from `level` on, and in the statements inside.
static void substituteFrom(Chain &chain, unsigned level,
                           const std::vector<Expr> &counters) {
  for (unsigned inner = level; inner < chain.depth(); ++inner)
    for (auto *bounds : {&chain.loops[inner].lower, &chain.loops[inner].upper})
      for (Expr &bound : *bounds)
        bound = bound.substitute(counters);
  for (Link &statement : chain.statements)
    if (statement.level > level)
      statement.substitute(counters);
}

void Chain::rebase(unsigned level, const Expr &start) {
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

void Chain::insertUnitLoops(unsigned level, unsigned count) {
  if (count == 0)
    return;
  std::vector<Expr> counters = loopCounters(level);
  for (unsigned inner = level; inner < depth(); ++inner)
    counters.push_back(Expr::loop(inner + count));
  substituteFrom(*this, level, counters);
  loops.insert(loops.begin() + level, count, Loop{{0}, {1}});
  for (Link &statement : statements)
    if (statement.level > level)
      statement.level += count;
}
