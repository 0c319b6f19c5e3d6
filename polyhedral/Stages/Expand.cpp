#include "polyhedral/Stages/Expand.h"

#include "polyhedral/Analysis/ParametricBounds.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// Whether `length` is less than `span` by a constant, or lacks terms of it.
static bool isShorter(const Expr &length, const Expr &span) {
  Expr saved = span - length;
  if (saved.isConstant())
    return length.isConstant() && saved.constant() > 0;
  return length.isConstant() ||
         saved.terms().size() + length.terms().size() == span.terms().size();
}

Expansion poly::expandScalar(unsigned storage, const Loops &loops,
                             unsigned numEnclosing, Prover &prover) {
  Expansion expansion{storage, {}};
  for (unsigned level = numEnclosing; level < loops.size(); ++level) {
    const Loop &loop = loops[level];
    Expr origin = parametricLowerBound(0, {{loop.lower, &loops}}, {}, prover);
    Expr span =
        parametricUpperBound(0, {{loop.upper, &loops}}, {}, prover) - origin;
    // A loop that slides along with an outer one, as a point loop does with its
    // tile, needs only as many elements as it has iterations.
    for (const Expr &lower : loop.lower)
      for (const Expr &upper : loop.upper)
        for (const Expr &length : upperLimits(upper - lower, loops))
          if (lower.depth() > 0 && isShorter(length, span)) {
            origin = lower;
            span = length;
          }
    expansion.dimensions.push_back(
        {origin, loop.step,
         prover.getParameters().maximum({span.ceilDiv(loop.step), 0})});
  }
  return expansion;
}

void poly::turnIntoArray(unsigned storage, Scop &scop) {
  unsigned scope = scop.scopeOf(storage);
  scop.storages[storage] = Storage();
  for (StatementBody &body : scop.bodies)
    for (Access &access : body.accesses)
      if (access.storage == storage) {
        access.subscripts.clear();
        for (unsigned level = scop.enclosing.size(); level < scope; ++level)
          access.subscripts.emplace_back(Expr::loop(level));
      }
}
