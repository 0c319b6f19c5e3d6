// The place for research on guards; docs/strategies.md shows how to add one.
#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_GUARDSTRATEGY_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_GUARDSTRATEGY_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Scop.h"

#include <string_view>

namespace polyperfect::poly {

/// The choice of one guard. All sets are `[p0, ...] -> { [i0, ...] }`, and
/// `must` is a subset of `may`, which is one of `hull`.
struct GuardProblem {
  /// The iterations that must run the statement: its domain in the tree.
  isl::set must;
  /// The iterations that may run it.
  isl::set may;
  isl::set hull;

  /// The same three sets as conditions. The first two leave out the hull.
  const Condition &required, &allowed, &known;
  const Loops &loops;
  Prover &prover;
};

class GuardStrategy {
public:
  virtual ~GuardStrategy() = default;

  /// A condition that holds in all of `must`, and in the hull only in `may`.
  /// The answer is checked; a wrong one is replaced by `required`.
  virtual Condition choose(const GuardProblem &problem) const = 0;

  /// Whether dependences are analysed to make `may` larger than `must`.
  virtual bool usesMaySet() const { return false; }
  /// Whether neighbouring statements then share the tests they have in common.
  virtual bool sharesTests() const { return true; }
};

struct NamedStrategy {
  std::string_view name;
  const GuardStrategy *strategy;
};

/// The values of the option `guards`.
const std::vector<NamedStrategy> &getGuardStrategies();
/// Null if there is none of that name.
const GuardStrategy *findGuardStrategy(std::string_view name);

/// Whether `guard` is a right answer to `problem`.
bool solves(const Condition &guard, const GuardProblem &problem);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDSTRATEGY_H
