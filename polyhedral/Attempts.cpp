#include "polyhedral/Attempts.h"

using namespace polyperfect::poly;

bool Attempts::advance(const Refusal &failure) {
  // Shortening guards takes most of the budget, and a nest can do without.
  if (failure.cause == Refusal::Cause::Budget &&
      request.guards.name != "plain") {
    request.guards = findGuardMethod("plain");
    request.guards.isForLackOfBudget = true;
    return true;
  }
  // A cheaper test may have larger values than the one that it replaces.
  if (failure.cause == Refusal::Cause::Overflow && request.pricesGuards()) {
    request.guardCost = GuardCost::Constraints;
    return true;
  }
  // The search may have padded a loop that can be no longer.
  if (failure.cause == Refusal::Cause::Overflow &&
      request.guards.name == "minimal") {
    request.guards = findGuardMethod("relaxed");
    return true;
  }
  if (!request.reorders() ||
      (request.hasOrder<GivenOrder>() && !isOrderOptional))
    return false;
  bool dropsTiles = request.hasOrder<OriginalOrder>();
  notes.push_back(std::string(dropsTiles
                                  ? "nest not tiled: "
                                  : "nest kept in its original order: ") +
                  failure.what());
  if (dropsTiles)
    request.tileSizes.clear();
  request.order = OriginalOrder();
  request.guards = guards;
  request.guardCost = guardCost;
  return true;
}

std::vector<std::string> Attempts::explain() const {
  std::vector<std::string> all = notes;
  if (request.guardCost != guardCost)
    all.emplace_back("the guards are those of guard-cost=constraints, as "
                     "cheaper ones might overflow");
  if (request.guards.name == guards.name || guards.name == GuardMethod().name)
    return all;
  all.push_back(request.guards.isForLackOfBudget
                    ? "nest given plain guards: the budget was spent before "
                      "guards=" +
                          guards.name + " was done; raise max-operations"
                    : "the guards are those of guards=relaxed, as shorter ones "
                      "might overflow");
  return all;
}
