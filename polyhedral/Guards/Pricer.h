#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_PRICER_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_PRICER_H

#include "polyhedral/Guards/Circuit.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyperfect/Options.h"

namespace polyperfect::poly {

/// What tests cost in the body of one perfect nest, by each measure.
class GuardPricer {
public:
  using Body = std::vector<GuardNode>;

  /// `perfect` runs statements of `scop`. Only its loops and its entry matter.
  GuardPricer(const PerfectNest &perfect, const Scop &scop,
              const Parameters &parameters);
  GuardPricer(const GuardPricer &) = delete;

  /// In look-up tables; see `Circuit`.
  unsigned findArea(const Body &body);
  /// The same for the bounds of the nest's own loops, with the sums in the
  /// minima and maxima that they use.
  unsigned findAreaOfBounds();

  /// The constraints that `body` evaluates at nominal sizes, if it is reached
  /// where `path` holds. An `if` evaluates all of its own.
  double countExecutions(const Body &body, const Condition &path = {});
  /// The iterations in which `path` holds at those sizes. The count is exact
  /// unless that takes too long, and is then sampled.
  double countReaching(const Condition &path);

  /// Infinite if a constant is too large to work with.
  double price(const Body &body, GuardCost cost);

  Circuit &getCircuit() { return circuit; }

private:
  void build(const Body &body, Circuit::Parts &parts);
  double count(const Condition &path);

  /// Has no blocks.
  PerfectNest hull;
  const Parameters &parameters;
  std::vector<Interval> intervals;
  Ranges ranges;
  Circuit circuit;
  /// Of all parameters; nothing if one overflows.
  std::optional<std::vector<int64_t>> values;
  /// For one exact count; 0 once that was too few.
  int64_t maxEvaluations;
  std::map<std::string, double> counts;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_PRICER_H
