#include "polyhedral/Stages/Rectangularize.h"

#include "polyhedral/Analysis/Estimate.h"
#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Stages/OneBound.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The bounding box of loop `level`, whose stride must not move.
static Loop boxOf(const Chain &chain, unsigned level, Prover &prover) {
  Loop box = chain.loops[level];
  Condition known = iterationsOf(chain.loops, chain.numEnclosing);
  box.lower = {coverFromBelow(0, {{box.lower, &chain.loops}}, known, prover)};
  box.upper = {cover(0, {{box.upper, &chain.loops}}, known, prover)};
  return box;
}

static bool anyVaries(const std::vector<Expr> &bounds) {
  return std::any_of(bounds.begin(), bounds.end(),
                     [](const Expr &bound) { return bound.depth() > 0; });
}

/// Innermost first, so that each box is taken over the exact outer loops.
void poly::rectangularize(Chain &chain, bool normalize, Prover &prover) {
  Parameters &parameters = prover.getParameters();
  for (unsigned level = chain.depth(); level-- > chain.numEnclosing;) {
    for (auto side : {&Loop::lower, &Loop::upper})
      if (!anyVaries(chain.loops[level].*side))
        keepOneBound(chain, level, side, parameters);

    // A window that slides, such as a tile, is best counted from its start.
    if (anyVaries(chain.loops[level].lower)) {
      Chain shifted = chain;
      keepOneBound(shifted, level, &Loop::lower, parameters);
      shifted.rebase(level, 0);
      if (chain.loops[level].step != 1 ||
          estimateIterations({boxOf(shifted, level, prover)}, parameters) <
              estimateIterations({boxOf(chain, level, prover)}, parameters))
        chain = std::move(shifted);
    }
    chain.enlarge(level, boxOf(chain, level, prover));
    if (normalize)
      chain.rebase(level, 0);
  }
}
