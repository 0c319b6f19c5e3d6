#ifndef POLYPERFECT_POLYHEDRAL_RANGES_CLAMP_H
#define POLYPERFECT_POLYHEDRAL_RANGES_CLAMP_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Analysis/Ranges.h"

namespace polyperfect::poly {

/// For each parameter of `scop`, an interval outside which its value does not
/// matter. A loop from 0 to `n` is empty for all `n` below 0, and does not get
/// to its end for any above 2^57. So the same instances run if the bounds and
/// the conditions use `n` clamped to that interval, and a plan, being right for
/// all values, may use it too. The statements keep the value as it is.
///
/// If `isRescheduled`, the order of the plan may depend on a parameter just as
/// a subscript does. It then matters wherever such an access runs.
std::vector<Interval> findClamps(const Scop &scop, bool isRescheduled);

/// The parameter `n`, if the outermost loop goes from a constant to `n` plus a
/// constant, and nothing can end the program before it gets there.
std::optional<unsigned> findRootSize(const Scop &scop);

/// For each parameter of `scop`, an interval outside which the input overflows
/// if it runs: `i * 8` in a bound limits the size of the loop over `i`.
std::vector<Interval> findLimits(const Scop &scop);

/// The intervals of all `parameters`, whose inputs are those of `scop`.
std::vector<Interval> findIntervals(const Parameters &parameters,
                                    const Scop &scop);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_RANGES_CLAMP_H
