#include "Report/DescribeGuard.h"

#include "polyhedral/Guards/GuardSpec.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include <array>

using namespace polyperfect;
using namespace polyperfect::report;

static std::string describeClass(const poly::GuardOutcome &outcome) {
  using Search = poly::GuardOutcome::Search;
  if (outcome.search == Search::NotRun || outcome.search == Search::GaveUp)
    return "";
  if (outcome.maxCoefficient == 0)
    return "all guards";
  return "one affine.if, a conjunction or its negation, with coefficients up "
         "to " +
         std::to_string(outcome.maxCoefficient) +
         " on the counters, the parameters and the statement's own divisions";
}

Guard report::describeGuard(const poly::PerfectNest &perfect, unsigned block,
                            const Nest &nest, poly::GuardPricer &pricer) {
  // In the order of the enumerations of `GuardOutcome`.
  static constexpr std::array kSearches = {"", kProvedLeast,
                                           "longer-for-sharing", "gave-up"};
  static constexpr std::array kAnswers = {"", "missing", "accepted",
                                          "rejected"};
  const poly::Block &own = perfect.blocks[block];
  const poly::GuardOutcome &outcome = perfect.guardLog.outcomes[block];
  poly::GuardSpec spec(perfect, own);
  Guard guard;
  guard.id = spec.computeId();
  for (const poly::BandStatement &statement : own.statements) {
    guard.statements.push_back(poly::nameOf(statement));
    if (!guard.place && statement.id < nest.statements.size())
      guard.place = nest.statements[statement.id].place;
  }
  for (unsigned position : spec.listParameters())
    guard.parameters.push_back(nest.parameters[position]);
  guard.hull = spec.printSet(spec.hull);
  guard.must = spec.printSet(spec.hull & spec.required);
  guard.may = spec.printSet(spec.hull & spec.allowed);
  guard.answer = spec.printSet(own.guard);
  guard.constraints = poly::countEmitted(own.guard);
  std::vector<poly::GuardNode> alone =
      poly::underGuard(own.guard, {poly::GuardNode{block}});
  guard.area = pricer.price(alone, GuardCost::Area);
  guard.executions = pricer.price(alone, GuardCost::Executions);
  guard.search = kSearches[size_t(outcome.search)];
  guard.searchedClass = describeClass(outcome);
  guard.given = kAnswers[size_t(outcome.answer)];
  guard.rejection = outcome.rejection;
  return guard;
}
