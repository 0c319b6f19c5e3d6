#include "polyhedral/Stages/Expand.h"

#include "polyhedral/Analysis/ParametricBounds.h"

using namespace polyperfect;
using namespace polyperfect::poly;

Expansion poly::expandScalar(unsigned storage, const Loops &loops,
                             unsigned numEnclosing, Prover &prover) {
  Expansion expansion{storage, {}};
  for (unsigned level = numEnclosing; level < loops.size(); ++level) {
    const Loop &loop = loops[level];
    Expr origin = parametricLowerBound(0, {{loop.lower, &loops}}, {}, prover);
    Expr end = parametricUpperBound(0, {{loop.upper, &loops}}, {}, prover);
    Expr size =
        prover.getParameters().maximum({(end - origin).ceilDiv(loop.step), 0});
    expansion.dimensions.push_back({origin, loop.step, size});
  }
  return expansion;
}

void poly::turnIntoArray(unsigned storage, Scop &scop) {
  unsigned scope = scop.scopeOf(storage);
  scop.storages[storage] = Storage();
  for (Action &action : scop.actions)
    for (Access &access : action.accesses)
      if (access.storage == storage) {
        access.subscripts.clear();
        for (unsigned level = scop.enclosing.size(); level < scope; ++level)
          access.subscripts.emplace_back(Expr::loop(level));
      }
}
