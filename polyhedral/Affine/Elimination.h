#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_ELIMINATION_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_ELIMINATION_H

#include "polyhedral/Affine/LinearSystem.h"

namespace polyperfect::poly {

enum class Feasibility : uint8_t { Empty, Feasible, Unknown };

struct Elimination {
  Feasibility feasibility = Feasibility::Unknown;
  /// If feasible, an integer solution: 1, and then a value for each column.
  std::vector<int64_t> values = {};
  /// About how many matrix entries were touched.
  uint64_t work = 0;
};

/// Looks for an integer point by Fourier-Motzkin elimination, as in Pugh's
/// Omega test. "Empty" rests on a contradiction and "feasible" on a point, so
/// both are certain. The answer is unknown if neither turns up, which takes a
/// variable with coefficients other than 1 on both sides, or if the rows or the
/// numbers grow too large.
///
/// The bounds of loops nearly always have a coefficient of 1, and on those this
/// is some twenty times faster than building an isl set.
Elimination eliminate(LinearSystem system);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_ELIMINATION_H
