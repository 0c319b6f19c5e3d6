#include "polyhedral/Stages/OneBound.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Cost/Estimate.h"

#include <numeric>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The greatest step that reaches all iterations of `loop` from each of its
/// lower bounds.
static int64_t findCommonStep(const Loop &loop) {
  int64_t step = loop.step;
  for (const Expr &lower : loop.lower) {
    Expr distance = lower - loop.lower.front();
    step = std::gcd(step, distance.constant());
    for (const Expr::Term &term : distance.terms())
      step = std::gcd(step, term.coefficient);
  }
  return step;
}

std::optional<std::pair<int64_t, Expr>>
poly::findTile(const Loops &loops, unsigned level,
               std::vector<Expr> Loop::*side) {
  for (const Expr &lower : loops[level].lower)
    for (const Expr &upper : loops[level].upper)
      for (const Expr::Term &term : lower.terms()) {
        if (term.kind != Expr::Kind::Loop || !upper.hasTermsOf(lower))
          continue;
        int64_t length = (upper - lower).constant();
        if (length > 1 &&
            (Interval{1, 1} * term.coefficient * loops[term.number].step)
                    .least >= length)
          return {{length, side == &Loop::lower ? lower : upper}};
      }
  return std::nullopt;
}

void poly::keepOneBound(Band &band, unsigned level,
                        std::vector<Expr> Loop::*side, Parameters &parameters) {
  if ((band.loops[level].*side).size() == 1)
    return;
  bool isLower = side == &Loop::lower;
  const Loop &loop = band.loops[level];
  int64_t step = isLower && loop.step != 1 ? findCommonStep(loop) : loop.step;
  std::vector<Expr> bounds, invariant;
  for (const Expr &bound : band.loops[level].*side)
    (bound.depth() == 0 ? invariant : bounds).push_back(bound);
  if (!invariant.empty())
    bounds.push_back(isLower ? parameters.maximum(invariant)
                             : parameters.minimum(invariant));
  band.loops[level].*side = bounds;
  if (bounds.size() == 1)
    return;
  Loop larger = band.loops[level];
  // At the nominal sizes there may be one tile, which hides its advantage.
  auto tile = findTile(band.loops, level, side);
  larger.*side = {tile ? tile->second
                       : cheapestBound(band.outermost(level + 1), bounds, side,
                                       parameters)};
  // A symbol may stand for "no limit". Alone, it would make the loop endless.
  if (Expr &kept = (larger.*side).front();
      kept.depth() == 0 && !kept.isConstant() && (!isLower || step == 1)) {
    int sign = isLower ? -1 : 1;
    for (const Expr &bound : bounds)
      if (bound.depth() > 0)
        for (const Expr &limit : upperLimits(bound * sign, band.loops))
          invariant.push_back(limit * sign);
    kept =
        isLower ? parameters.maximum(invariant) : parameters.minimum(invariant);
  }
  larger.step = step;
  band.enlarge(level, std::move(larger));
}
