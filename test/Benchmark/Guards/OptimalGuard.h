#ifndef POLYPERFECT_TEST_BENCHMARK_GUARDS_OPTIMALGUARD_H
#define POLYPERFECT_TEST_BENCHMARK_GUARDS_OPTIMALGUARD_H

#include "polyhedral/Affine/Condition.h"

#include <optional>

namespace polyperfect::poly {

/// A guard must hold where `hull` and `required` do, and within `hull` only
/// where `allowed` does.
struct GuardSearch {
  Condition hull, required, allowed;
  unsigned numParameters = 0, numLoops = 0;
  int maxCoefficient = 2;
};

struct SearchResult {
  /// False if the search was too large to finish.
  bool isSettled = true;
  /// Nothing if no guard is short enough.
  std::optional<Condition> guard = std::nullopt;
};

/// The guard with the fewest constraints, if it has fewer than `limit`, among
/// all that are one `affine.if`: a conjunction, or its negation. A constraint
/// has any constant, and small coefficients on the counters, the parameters and
/// the divisions of `required`.
///
/// It solves the problem for some points, has isl find a point at which that
/// answer is wrong, and repeats. So what it returns is right for all sizes, and
/// what fails on the points fails outright.
SearchResult findOptimalGuard(const GuardSearch &search, unsigned limit);

} // namespace polyperfect::poly

#endif // POLYPERFECT_TEST_BENCHMARK_GUARDS_OPTIMALGUARD_H
