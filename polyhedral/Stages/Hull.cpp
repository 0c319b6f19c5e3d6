#include "polyhedral/Stages/Hull.h"

#include "polyhedral/Stages/Rectangularize.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

Loops poly::makeHull(Band &band, const Request &request, bool hasInputLoops,
                     Prover &prover, bool isTight) {
  if (request.bounds != Bounds::Keep) {
    rectangularize(band, request.bounds == Bounds::Normalized, prover);
    band.entry = {};
  }
  hasInputLoops &= !limitDisjunctions(band, prover.getParameters());
  // A promise that is plainly false is not taken.
  auto neverRuns = [](const Loop &loop) {
    return Condition(runs(loop)).isNever();
  };
  if (request.emptyLoops == EmptyLoops::AssumeNone && hasInputLoops &&
      std::none_of(band.loops.begin(), band.loops.end(), neverRuns))
    return {};
  return widen(band, prover, isTight);
}
