#include "polyhedral/Stages/Rectangularize.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Stages/OneBound.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Counting from a moving start adds to every subscript, so the box must shrink
/// to less than this part.
static constexpr double kLeastShrinkOfWindow = 0.9;

/// The bounding box of loop `level`, whose stride must not move.
static Loop boxOf(const Band &band, unsigned level, Prover &prover) {
  Loop box = band.loops[level];
  Condition known = iterationsOf(band.loops, band.numEnclosing);
  box.lower = {
      parametricLowerBound(0, {{box.lower, &band.loops}}, known, prover)};
  box.upper = {
      parametricUpperBound(0, {{box.upper, &band.loops}}, known, prover)};
  return box;
}

static bool anyVaries(const std::vector<Expr> &bounds) {
  return std::any_of(bounds.begin(), bounds.end(),
                     [](const Expr &bound) { return bound.depth() > 0; });
}

/// Innermost first, so that each box is taken over the exact outer loops.
void poly::rectangularize(Band &band, bool normalize, Prover &prover) {
  Parameters &parameters = prover.getParameters();
  for (unsigned level = band.depth(); level-- > band.numEnclosing;) {
    for (auto side : {&Loop::lower, &Loop::upper})
      if (!anyVaries(band.loops[level].*side))
        keepOneBound(band, level, side, parameters);

    // A window that slides, such as a tile, is best counted from its start.
    if (anyVaries(band.loops[level].lower)) {
      Band shifted = band;
      keepOneBound(shifted, level, &Loop::lower, parameters);
      shifted.rebase(level, 0);
      if (band.loops[level].step != 1 ||
          estimateIterations({boxOf(shifted, level, prover)}, parameters) <
              estimateIterations({boxOf(band, level, prover)}, parameters) *
                  kLeastShrinkOfWindow)
        band = std::move(shifted);
    }
    band.enlarge(level, boxOf(band, level, prover));
    if (normalize)
      band.rebase(level, 0);
  }
}
