#ifndef POLYPERFECT_POLYHEDRAL_RANGES_SHIFT_H
#define POLYPERFECT_POLYHEDRAL_RANGES_SHIFT_H

#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// `nests` with small counters, for parameters that no clamp can help, such as
/// both bounds of one loop. They run the same instances in the same order.
///
/// A loop that may start far from 0 counts from near 0, and the statements add
/// its start again. Each bound and test is then a small part that varies plus a
/// part that does not. Where the sum might not fit, the second part is computed
/// exactly, and is cut to the range in which the first can make a difference.
///
/// Only what `emit` reads is valid in the result. Its parameters may have to be
/// wide. Throws `Overflow`.
///
/// A loop with a long step can cover more than half of all indices, so its
/// length might not fit. With `keepsLongSteps` it stays where it is.
Nests shift(Nests nests, const Scop &input, bool hoistsBounds,
            bool keepsLongSteps);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_RANGES_SHIFT_H
