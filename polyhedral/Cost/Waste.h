// Idle iterations and scratch memory that are out of proportion to the input.
#ifndef POLYPERFECT_POLYHEDRAL_COST_WASTE_H
#define POLYPERFECT_POLYHEDRAL_COST_WASTE_H

#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Model/Schedule.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// Perfection may multiply the iterations by this much without a warning.
inline constexpr double kToleratedGrowth = 2;

/// A growth as the warnings give it: "2.5" or "120".
std::string formatFactor(double factor);

/// Whether data decide if some part of the tree at `node` runs.
bool hasDataTest(const Node &node);

/// A sentence, if at some sizes `nests` run more than the tolerated multiple of
/// the iterations of `scop`. Some inputs of `scop` may be derived `parameters`.
std::optional<std::string>
explainIdleIterations(const Scop &scop, const std::vector<PerfectNest> &nests,
                      const Parameters &parameters);

/// Whole sentences about idle iterations in `nests`, and about their scratch
/// and `arrays`. It asks isl nothing.
std::vector<std::string> findWaste(const Scop &scop,
                                   const std::vector<PerfectNest> &nests,
                                   const std::vector<Expansion> &arrays,
                                   const Parameters &parameters,
                                   const Request &request);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_WASTE_H
