#include "polyhedral/Plan.h"

#include "polyhedral/Planner.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// The method. Each stage takes a schedule and gives one: first any tree, then
/// a band with prologues and epilogues, and last one band over one sequence.
static Plan perfect(Planner &stages) {
  Schedule schedule = stages.absorbIfs();
  schedule = stages.reschedule(std::move(schedule));
  schedule = stages.resolveForks(std::move(schedule));
  schedule = stages.peel(std::move(schedule));
  for (Node &tree : schedule.trees) {
    Band whole = stages.concatenate(stages.place(std::move(tree)));
    for (Band &band : stages.splitOrphans(std::move(whole))) {
      PerfectNest nest = stages.embed(stages.makeHull(std::move(band)));
      stages.add(stages.deriveGuards(std::move(nest)));
    }
  }
  return stages.finish();
}

/// Nothing if the budget is spent.
static std::optional<Plan> planWith(const Scop &scop,
                                    const PerfectionOptions &options) {
  std::optional<Plan> plan;
  Planner stages(scop, options);
  stages.getIsl().withinBudget([&] { plan = perfect(stages); });
  return plan;
}

static Plan planOrDecline(const Scop &scop, const PerfectionOptions &options) {
  Plan declined;
  try {
    std::optional<Plan> plan = planWith(scop, options);
    // Shortening guards takes most of the budget, and a nest can do without.
    if (!plan && options.guards != "plain") {
      PerfectionOptions plain = options;
      plain.guards = "plain";
      plan = planWith(scop, plain);
      if (plan)
        plan->stages.emplace_back("plain-guards");
    }
    if (plan)
      return std::move(*plan);
    declined.refusal = Refusal("isl spent its budget of " +
                               std::to_string(options.maxOperations) +
                               " operations; raise max-operations");
  } catch (const Refusal &refusal) {
    declined.refusal = refusal;
  } catch (const Overflow &) {
    // The search may have padded a loop that can be no longer.
    if (options.guards == "minimal") {
      PerfectionOptions relaxed = options;
      relaxed.guards = "relaxed";
      Plan plan = planOrDecline(scop, relaxed);
      if (!plan.refusal)
        plan.notes.emplace_back("the guards are those of guards=relaxed, as "
                                "shorter ones might overflow");
      return plan;
    }
    declined.refusal = Refusal("a bound or a guard might not fit in " +
                               std::to_string(scop.indexWidth) + " bits");
  }
  return declined;
}

Plan poly::makePlan(const Scop &scop, const PerfectionOptions &options) {
  Plan plan = planOrDecline(scop, options);
  if (!plan.refusal || !wantsRescheduling(options) || hasScheduleText(options))
    return plan;
  // An order that we chose must not cost the nest its perfection.
  PerfectionOptions original = options;
  original.schedule = "original";
  if (options.schedule == "original")
    original.tileSizes.clear();
  Plan fallback = makePlan(scop, original);
  fallback.isFallback = true;
  if (!fallback.refusal)
    fallback.notes.insert(
        fallback.notes.begin(),
        std::string(options.schedule == "original"
                        ? "nest not tiled: "
                        : "nest kept in its original order: ") +
            plan.refusal->what());
  return fallback;
}
