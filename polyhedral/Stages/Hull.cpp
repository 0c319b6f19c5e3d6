#include "polyhedral/Stages/Hull.h"

#include "polyhedral/Stages/Rectangularize.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

Loops poly::makeHull(Band &band, const PerfectionOptions &options,
                     bool hasInputLoops, Prover &prover) {
  if (options.bounds != Bounds::Keep) {
    rectangularize(band, options.bounds == Bounds::Normalized, prover);
    band.entry = {};
  }
  hasInputLoops &= !limitDisjunctions(band, prover.getParameters());
  // A promise that is plainly false is not taken.
  auto neverRuns = [](const Loop &loop) {
    return Condition(runs(loop)).isNever();
  };
  if (options.emptyLoops == EmptyLoops::AssumeNone && hasInputLoops &&
      std::none_of(band.loops.begin(), band.loops.end(), neverRuns))
    return {};
  return widen(band, prover);
}
