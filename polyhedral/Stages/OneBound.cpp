#include "polyhedral/Stages/OneBound.h"

#include "polyhedral/Analysis/Estimate.h"

using namespace polyperfect;
using namespace polyperfect::poly;

void poly::keepOneBound(Band &band, unsigned level,
                        std::vector<Expr> Loop::*side, Parameters &parameters) {
  if ((band.loops[level].*side).size() == 1)
    return;
  bool isLower = side == &Loop::lower;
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
  larger.*side = {
      cheapestBound(band.outermost(level + 1), bounds, side, parameters)};
  // The stride would start at another place.
  if (isLower)
    larger.step = 1;
  band.enlarge(level, std::move(larger));
}
