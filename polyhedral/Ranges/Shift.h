#ifndef POLYPERFECT_POLYHEDRAL_RANGES_SHIFT_H
#define POLYPERFECT_POLYHEDRAL_RANGES_SHIFT_H

#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Which starts are taken off the counters.
enum class Starts : uint8_t {
  /// Those that may be far from 0, as far as they are invariant.
  Far,
  /// Not of a loop with a long step. That can cover more than half of all
  /// indices, so its length might not fit.
  FarWithShortStep,
  /// Also those that vary, as they may follow the counter of such a loop.
  Varying
};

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
Nests shift(Nests nests, const Scop &input, bool hoistsBounds, Starts starts);
} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_RANGES_SHIFT_H
