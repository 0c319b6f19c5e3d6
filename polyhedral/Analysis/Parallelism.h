// Parallel loops as levels of a nest.
//
// The nest is planned as a sequential one. The input vouches for two statements
// that were in a parallel loop and still count it together; all other pairs are
// tested.
#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_PARALLELISM_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_PARALLELISM_H

#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// `request`, less the forms that would let the iterations of a parallel loop
/// of `scop` share a cell, or would part a reduction.
Request restrictForParallel(Request request, const Scop &scop);

/// Throws `Refusal` unless each parallel loop of `input` is parallel in `plan`
/// too. Sets the `independentLevels` of each nest.
void checkParallelism(Nests &plan, const Scop &input, uint64_t maxOperations);

/// Whether a loop of `band` has a bound that varies in the nest and cannot be
/// an affine map. It would have to be computed between the loops.
bool mustBeRectangular(const Band &band, const Scop &input,
                       const Parameters &parameters);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_PARALLELISM_H
