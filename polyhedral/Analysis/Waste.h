// Idle iterations and scratch memory that are out of proportion to the input.
#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_WASTE_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_WASTE_H

#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Model/Schedule.h"
#include "polyperfect/Options.h"

namespace polyperfect::poly {

/// Perfection may multiply the iterations by this much without a warning.
inline constexpr double kToleratedGrowth = 2;

/// A growth as the warnings give it: "2.5" or "120".
std::string formatFactor(double factor);

/// The bytes of `array`, which holds a scalar of `scop`, with each symbolic
/// extent taken as 1. This is what `max-scratch-bytes` limits.
double countScratchBytes(const Expansion &array, const Scop &scop);
double countScratchBytes(const std::vector<Expansion> &arrays,
                         const Scop &scop);

/// Whether more dimensions of `array` grow with the symbols than of any buffer
/// that `scop` touches.
bool outgrowsData(const Expansion &array, const Scop &scop,
                  const Parameters &parameters);

/// Whether a stage that is free to choose may allocate `arrays`.
bool isAffordable(const std::vector<Expansion> &arrays, const Scop &scop,
                  const Parameters &parameters,
                  const PerfectionOptions &options);

/// Throws a `Refusal` if `arrays` exceed `max-scratch-bytes`.
void checkScratchLimit(const std::vector<Expansion> &arrays, const Scop &scop,
                       const PerfectionOptions &options);

/// A sentence about `array`, if it outgrows the data or met the limit.
std::optional<std::string> explainScratch(const Scratch &array,
                                          const Scop &scop,
                                          const Parameters &parameters,
                                          const PerfectionOptions &options);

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
                                   const PerfectionOptions &options);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_WASTE_H
