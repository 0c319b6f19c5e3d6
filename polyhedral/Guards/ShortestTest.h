// The exhaustive search for one test.
#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_SHORTESTTEST_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_SHORTESTTEST_H

#include "polyhedral/Isl/Prover.h"

namespace polyperfect::poly {

inline constexpr unsigned kDefaultMaxCoefficient = 2;

/// A test must hold in each of `accepted` and in none of `rejected`, wherever
/// `hull` holds.
struct Separation {
  const Condition &hull;
  std::vector<Condition> accepted = {}, rejected = {};
};

/// The test holds where `required` does, and only where `allowed` does.
Separation separate(const Condition &hull, const Condition &required,
                    const Condition &allowed);

struct ShortestTest {
  /// False if the search was too large to finish.
  bool isSettled = true;
  /// The largest coefficient that was tried; 0 if none had to be.
  unsigned maxCoefficient = 0;
  /// Nothing if no test is short enough.
  std::optional<Condition> test = std::nullopt;
};

/// The test with the fewest constraints, if it has fewer than `limit`, among
/// all that are one `affine.if`: a conjunction, or its negation. A constraint
/// has any constant, and coefficients up to `maxCoefficient` on the counters,
/// the parameters and the divisions in `accepted` and `rejected`. If that makes
/// too many constraints, the bound is lowered.
///
/// It solves the problem for some points, has the prover find a point at which
/// that answer is wrong, and repeats. So what it returns is right for all
/// sizes, and what fails on the points fails outright. It throws no
/// `QuotaSpent`.
ShortestTest findShortestTest(const Separation &problem, unsigned limit,
                              unsigned maxCoefficient, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_SHORTESTTEST_H
