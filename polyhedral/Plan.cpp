#include "polyhedral/Plan.h"

#include "polyhedral/Guards/Answers.h"
#include "polyhedral/Planner.h"
#include "polyhedral/Stages/Preview.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// From a band whose loops have room for all its statements to isl's tree of
/// one band over one sequence, against which isl checks the guards.
template <typename Stages>
static void guardBand(Stages &stages, Band hull) {
  auto embedding = stages.embed(std::move(hull));
  stages.deriveGuards(embedding);
  stages.add(std::move(embedding));
}

/// From one tree to its perfect nests. The cost model previews a tree through
/// the same stages.
template <typename Stages>
static void perfectTree(Stages &stages, Node tree) {
  Band whole = stages.concatenate(stages.place(std::move(tree)));
  for (Band &band : stages.splitOrphans(std::move(whole)))
    guardBand(stages, stages.makeHull(std::move(band)));
}

/// The method. Each stage takes a schedule and gives one.
static Plan perfect(Planner &stages) {
  Schedule schedule = stages.absorbIfs();
  schedule = stages.reschedule(std::move(schedule));
  if (stages.keepsForks()) {
    for (Band &band : stages.keepForks(stages.splitRanges(std::move(schedule))))
      guardBand(stages, std::move(band));
  } else {
    schedule = stages.peel(stages.resolveForks(std::move(schedule)));
    for (Node &tree : schedule.trees)
      perfectTree(stages, std::move(tree));
  }
  return stages.finish();
}

PerfectNest poly::previewNest(Node tree, const std::vector<bool> &isExpanded,
                              const Request &request,
                              Dependences &dependences) {
  Preview stages{isExpanded, request, dependences};
  perfectTree(stages, std::move(tree));
  return std::move(stages.result);
}

static Plan planOrRefuse(const Scop &scop, const Request &request) {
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

Plan poly::makePlan(const Scop &scop, const Request &request) {
  Plan plan = planOrRefuse(scop, request);
  if (!request.guards.searches() || countMissingAnswers(plan) == 0)
    return plan;
  // A file of answers gets the layout whose problems it answers.
  Request coarse = request;
  coarse.guards.hasCoarseLayout = true;
  Plan other = planOrRefuse(scop, coarse);
  bool isBetter =
      !other.refusal && countMissingAnswers(other) < countMissingAnswers(plan);
  return std::move(isBetter ? other : plan);
}
