// Sizes at which choices are compared. They steer cost, never legality.
#ifndef POLYPERFECT_POLYHEDRAL_COST_ESTIMATE_H
#define POLYPERFECT_POLYHEDRAL_COST_ESTIMATE_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// The value that every input parameter is taken to have.
inline constexpr int64_t kNominalSize = 32;

/// About how many iterations `loops` have at the nominal size. An empty loop
/// counts as one iteration, as it does once it is widened.
double estimateIterations(const Loops &loops, const Parameters &parameters);

/// A value for each input parameter of `scop`: `size`, or 0 for one that only
/// says where a loop starts; or the nearest that it can have.
std::vector<int64_t> nominalInputs(const Scop &scop,
                                   int64_t size = kNominalSize);

/// How many iterations of `loops` meet `where`, given the `values` of all
/// parameters. It is exact if that takes no more than `maxSamples` points; a
/// loop on whose counter nothing inside it depends takes none. A clause of the
/// parameters alone is taken to hold, and a loop of unknown range runs once.
double countIterations(const Loops &loops, const Condition &where,
                       const std::vector<int64_t> &values, double maxSamples);

/// The one of `candidates` that gives the fewest iterations as the only bound
/// on `side` of the last of `loops`; of equals, the first.
Expr cheapestBound(Loops loops, const std::vector<Expr> &candidates,
                   std::vector<Expr> Loop::*side, const Parameters &parameters);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_ESTIMATE_H
