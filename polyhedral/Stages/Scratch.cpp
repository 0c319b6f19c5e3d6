#include "polyhedral/Stages/Scratch.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Analysis/Waste.h"
#include "polyhedral/Stages/Expand.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// A loop that slides along with an outer one, as a point loop does with its
/// tile, needs only as many elements as it has iterations.
static void narrowToWindow(Expansion::Dimension &dimension, const Loop &loop,
                           const Loops &loops) {
  for (const Expr &lower : loop.lower)
    for (const Expr &upper : loop.upper)
      for (const Expr &length : upperLimits(upper - lower, loops)) {
        Expr size = length.ceilDiv(loop.step);
        if (lower.depth() > 0 && size.isConstant() && size.constant() > 0 &&
            (!dimension.size.isConstant() ||
             size.constant() < dimension.size.constant()))
          dimension = {lower, loop.step, size};
      }
}

Scratch poly::planScratch(unsigned storage, const Loops &loops,
                          const Scop &scop, uint64_t &bytesLeft,
                          Prover &prover) {
  unsigned numEnclosing = scop.enclosing.size();
  Scratch scratch{{storage, {}}, numEnclosing};
  try {
    scratch.dimensions =
        expandScalar(storage, loops, numEnclosing, prover).dimensions;
  } catch (const Refusal &) {
    // The loops have no bounding box, so all their iterations share one cell.
    return scratch;
  }
  for (unsigned level = numEnclosing; level < loops.size(); ++level)
    narrowToWindow(scratch.dimensions[level - numEnclosing], loops[level],
                   loops);
  for (; !scratch.dimensions.empty(); ++scratch.firstLoop) {
    double bytes = countScratchBytes(scratch, scop);
    if (bytes <= double(bytesLeft)) {
      bytesLeft -= bytes < double(bytesLeft) ? uint64_t(bytes) : bytesLeft;
      break;
    }
    scratch.bytesRefused = scratch.bytesRefused.value_or(bytes);
    scratch.dimensions.erase(scratch.dimensions.begin());
  }
  return scratch;
}
