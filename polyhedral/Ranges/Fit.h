// The range check. A plan is made over all integers, and runs on an index.
//
// Each input parameter has an interval, which is often all that an index holds.
// So a new bound or guard, such as `n - j - 1 >= 0`, may overflow where nothing
// in the input does. There are two remedies, of which the first is shorter and
// the second always applies unless the counters themselves are too large.
#ifndef POLYPERFECT_POLYHEDRAL_RANGES_FIT_H
#define POLYPERFECT_POLYHEDRAL_RANGES_FIT_H

#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Makes all that `nests` compute fit in the index of `input`, whose statements
/// they run. Sets the clamps of their parameters (Clamp.h) if that is enough.
/// If not, returns the nests to write in their place (Shift.h). Throws
/// `Overflow` if neither helps.
///
/// `isRescheduled` tells whether their order may depend on the parameters. With
/// `hoistsBounds`, each bound is computed before the nest.
std::optional<Nests> fitRanges(Nests &nests, const Scop &input,
                               bool isRescheduled, bool hoistsBounds);

/// Sets `isWide` for each derived parameter that needs it, and returns the
/// intervals of all. Throws `Overflow` if even a wide one might not fit.
std::vector<Interval> fitParameters(Parameters &parameters, const Scop &input);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_RANGES_FIT_H
