// How large scratch arrays are, by themselves and beside the data.
#ifndef POLYPERFECT_POLYHEDRAL_COST_SCRATCHSIZE_H
#define POLYPERFECT_POLYHEDRAL_COST_SCRATCHSIZE_H

#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// The bytes of `array`, with 1 for each extent that is no constant.
double countScratchBytes(const Expansion &array, const Scop &scop);
double countScratchBytes(const std::vector<Expansion> &arrays,
                         const Scop &scop);

/// False if one access of `scop` has, for each symbolic extent of `array`, a
/// subscript of its own that spreads with the same symbols. Then the array is
/// within a constant factor of that buffer at all sizes.
bool outgrowsData(const Expansion &array, const Scop &scop,
                  const Parameters &parameters);

/// Whether the pass may choose `arrays` by itself: they are within
/// `max-scratch-bytes`, and none outgrows the data.
bool isAffordable(const std::vector<Expansion> &arrays, const Scop &scop,
                  const Parameters &parameters, const Request &request);

/// Throws `Refusal` if `arrays` exceed `max-scratch-bytes`.
void checkScratchLimit(const std::vector<Expansion> &arrays, const Scop &scop,
                       const Request &request);

/// A sentence, if `array` was cut down or outgrows the data.
std::optional<std::string> explainScratch(const Scratch &array,
                                          const Scop &scop,
                                          const Parameters &parameters,
                                          const Request &request);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_SCRATCHSIZE_H
