#include "polyhedral/Plan.h"

#include "polyhedral/Planner.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// The method. Each stage takes a schedule and gives one: first any tree, then
/// a band with prologues and epilogues, and last isl's tree of one band over
/// one sequence, against which isl checks the guards.
static Plan perfect(Planner &stages) {
  Schedule schedule = stages.absorbIfs();
  schedule = stages.reschedule(std::move(schedule));
  schedule = stages.resolveForks(std::move(schedule));
  schedule = stages.peel(std::move(schedule));
  for (Node &tree : schedule.trees) {
    Band whole = stages.concatenate(stages.place(std::move(tree)));
    for (Band &band : stages.splitOrphans(std::move(whole))) {
      Embedding embedding = stages.embed(stages.makeHull(std::move(band)));
      stages.deriveGuards(embedding);
      stages.add(std::move(embedding));
    }
  }
  return stages.finish();
}

Plan poly::makePlan(const Scop &scop, const Request &request) {
  Plan plan;
  try {
    Planner stages(scop, request);
    if (!stages.getIsl().withinBudget([&] { plan = perfect(stages); }))
      plan.refusal = Refusal("isl spent its budget of " +
                                 std::to_string(request.maxOperations) +
                                 " operations; raise max-operations",
                             Refusal::Cause::Budget);
  } catch (const Refusal &refusal) {
    plan.refusal = refusal;
  } catch (const Overflow &) {
    plan.refusal = Refusal("a bound or a guard might not fit in " +
                               std::to_string(scop.indexWidth) + " bits",
                           Refusal::Cause::Overflow);
  }
  return plan;
}
