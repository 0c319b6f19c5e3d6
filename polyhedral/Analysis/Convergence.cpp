#include "polyhedral/Analysis/Convergence.h"

using namespace polyperfect;
using namespace polyperfect::poly;

void poly::checkConvergence(const PerfectNest &perfect, const Scop &scop) {
  for (const Block &block : perfect.blocks)
    for (const BandStatement &statement : block.statements)
      if (scop.bodies[statement.id].isConvergent &&
          !(block.guard.isAlways() && perfect.entry.isAlways()))
        throw Refusal("threads may have to reach an operation in this loop "
                      "together, so its body cannot be guarded",
                      &perfect.loops.back());
}
