#include "polyhedral/Plan.h"

#include "polyhedral/Analysis/OverflowCheck.h"
#include "polyhedral/Guards/Guards.h"
#include "polyhedral/Model/ScopKey.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Stages/AbsorbIfs.h"
#include "polyhedral/Stages/Carry.h"
#include "polyhedral/Stages/Concatenate.h"
#include "polyhedral/Stages/Embed.h"
#include "polyhedral/Stages/Forks.h"
#include "polyhedral/Stages/Place.h"
#include "polyhedral/Stages/Rectangularize.h"
#include "polyhedral/Stages/Relax.h"
#include "polyhedral/Stages/Split.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr size_t kMaxCachedPlans = 512;

static bool wantsSchedules(const PerfectionOptions &options) {
  return options.dumpSchedule || !options.report.empty();
}

/// What the promise that no loop is empty says of the parameters. A loop under
/// a condition need not be reached, so it promises nothing outside it.
static void addPromises(const Node &loop, Condition &context) {
  if (Condition promise = runs(loop.loop);
      promise.depth() == 0 && !promise.isNever())
    context.add(promise);
  for (const Node &child : loop.children)
    if (child.isLoop())
      addPromises(child, context);
}

static Condition contextFor(const Scop &scop,
                            const PerfectionOptions &options) {
  Condition context = scop.context;
  if (options.emptyLoops == EmptyLoops::AssumeNone)
    addPromises(scop.root, context);
  return context;
}

namespace {

/// A nest is planned twice at most, and each time the dependence analysis has a
/// budget apart from the stages that must succeed.
uint64_t shareOf(const PerfectionOptions &options) {
  return options.maxOperations / 4 + 1;
}

/// Runs the stages.
class Planner {
public:
  Planner(const Scop &scop, const PerfectionOptions &options,
          const GuardStrategy &strategy)
      : scop(scop), options(options), strategy(strategy),
        prover(contextFor(scop, options), plan.parameters, shareOf(options)),
        dependences(scop, plan.parameters, shareOf(options)),
        isExpanded(scop.storages.size()) {
    plan.parameters = Parameters(scop.numParameters);
  }

  Plan run() {
    Node root = scop.root;
    bool hadIfs = note("absorb-ifs", absorbIfs(root));
    if (wantsSchedules(options))
      plan.scheduleBefore = describe(root);

    Resolution resolution = resolveForks(root, options, dependences);
    note("distribute", resolution.trees.size() > 1);
    note("expand", !resolution.expansions.empty());
    note("fuse", resolution.isFused);
    plan.expansions = std::move(resolution.expansions);
    for (const Expansion &expansion : plan.expansions)
      isExpanded[expansion.storage] = true;

    for (Node &tree : resolution.trees) {
      place(tree, isExpanded, dependences);
      bool hadFork = note("concatenate", tree.hasFork());
      auto [band, padded] = concatenate(tree, scop.enclosing, prover);
      if (padded)
        noteWidening(*padded);
      findFirstUses(band, scop, isExpanded);
      for (Band &part : split(std::move(band))) {
        makeHull(part, !hadIfs && !hadFork && !resolution.isFused);
        sink(std::move(part));
      }
    }
    return std::move(plan);
  }

private:
  bool note(const std::string &stage, bool hasChanged) {
    if (hasChanged && std::find(plan.stages.begin(), plan.stages.end(),
                                stage) == plan.stages.end())
      plan.stages.push_back(stage);
    return hasChanged;
  }

  void noteWidening(const Loop &loop) {
    if (options.emptyLoops == EmptyLoops::Keep)
      throw Refusal("this loop can be empty, and empty-loops=keep does not "
                    "allow widening it",
                    &loop);
    note("widen", true);
  }

  /// With a budget of its own, so that asking for it changes no plan.
  std::string describe(const Node &root) {
    Prover printer(scop.context, plan.parameters, options.maxOperations);
    return printed(
        [&] { return buildSchedule(root, scop.enclosing, printer); });
  }

  std::string describe(const PerfectNest &perfect) {
    Prover printer(contextFor(scop, options), plan.parameters,
                   options.maxOperations);
    return printed([&] {
      return buildSchedule(perfect, buildHull(perfect, printer), printer);
    });
  }

  static std::string printed(const std::function<isl::schedule()> &build) {
    try {
      return toYaml(build());
    } catch (const isl::exception &) {
      return "# too large to print within max-operations\n";
    }
  }

  std::vector<Band> split(Band band) {
    if (options.emptyLoops != EmptyLoops::Split)
      return {std::move(band)};
    try {
      std::vector<Band> parts =
          splitOrphans(band, dependences, dependences.getProver());
      note("split", parts.size() > 1);
      return parts;
    } catch (const isl::exception &) {
      return {std::move(band)};
    }
  }

  /// `hasOwnLoops`: each loop is the input's, reached in the same iterations.
  void makeHull(Band &band, bool hasOwnLoops) {
    if (note("rectangularize", options.bounds != Bounds::Keep)) {
      rectangularize(band, options.bounds == Bounds::Normalized, prover);
      band.entry = {};
    }
    hasOwnLoops &= !limitDisjunctions(band, plan.parameters);
    // A promise that is plainly false is not taken.
    auto neverRuns = [](const Loop &loop) {
      return Condition(runs(loop)).isNever();
    };
    if (options.emptyLoops == EmptyLoops::AssumeNone && hasOwnLoops &&
        std::none_of(band.loops.begin(), band.loops.end(), neverRuns))
      return;
    for (const Loop &loop : widen(band, prover))
      noteWidening(loop);
  }

  void sink(Band band) {
    std::vector<bool> mayRunAgain;
    if (strategy.usesMaySet())
      mayRunAgain = findIdempotent(band, dependences);
    PerfectNest perfect = embed(std::move(band), scop, mayRunAgain);
    Loops loops = std::exchange(perfect.loops, limitStrides(perfect.loops));
    isl::set hull = buildHull(perfect, prover);
    isl::schedule schedule = buildSchedule(perfect, hull, prover);
    deriveGuards(perfect, schedule, hull, strategy, prover);
    perfect.loops = std::move(loops);
    perfect.carried = findCarried(perfect, scop, isExpanded);
    checkOverflow(perfect, plan.parameters);
    if (wantsSchedules(options))
      plan.schedulesAfter.push_back(describe(perfect));
    plan.nests.push_back(std::move(perfect));
  }

  const Scop &scop;
  const PerfectionOptions &options;
  const GuardStrategy &strategy;
  Plan plan;
  Prover prover;
  Dependences dependences;
  std::vector<bool> isExpanded;
};

} // namespace

/// Shortening guards takes most of the budget, and a nest can do without.
static Plan planWithinBudget(const Scop &scop, const PerfectionOptions &options,
                             const GuardStrategy &strategy) {
  const GuardStrategy &plain = *findGuardStrategy("plain");
  try {
    return Planner(scop, options, strategy).run();
  } catch (const isl::exception &) {
    if (&strategy == &plain)
      throw;
  }
  Plan plan = Planner(scop, options, plain).run();
  plan.stages.emplace_back("plain-guards");
  return plan;
}

Plan poly::makePlan(const Scop &scop, const PerfectionOptions &options,
                    const GuardStrategy *strategy) {
  Plan declined;
  try {
    return planWithinBudget(scop, options,
                            strategy ? *strategy
                                     : *findGuardStrategy(options.guards));
  } catch (const Refusal &refusal) {
    declined.refusal = refusal;
  } catch (const Overflow &) {
    declined.refusal = Refusal("a bound or a guard might not fit in 64 bits");
  } catch (const isl::exception &) {
    declined.refusal = Refusal("isl spent its budget of " +
                               std::to_string(options.maxOperations) +
                               " operations; raise max-operations");
  }
  return declined;
}

std::shared_ptr<const Plan> PlanCache::get(const Scop &scop,
                                           const PerfectionOptions &options) {
  Fingerprint key;
  key << scop << int64_t(options.emptyLoops) << int64_t(options.siblings)
      << int64_t(options.statements) << int64_t(options.bounds)
      << int64_t(options.maxOperations) << wantsSchedules(options);
  key << options.tileSizes << options.profitable << options.flatten
      << int64_t(options.carry) << int64_t(options.guardOp)
      << int64_t(options.launchCycles) << int64_t(options.operationsPerCycle)
      << int64_t(options.maxScratchBytes) << options.exportGuards.empty()
      << (options.memoryHazards ? int64_t(*options.memoryHazards) : -1);
  key.bytes += options.guards + '\0' + options.schedule;
  {
    std::scoped_lock lock(mutex);
    if (auto known = plans.find(key.bytes); known != plans.end())
      return known->second;
  }
  auto plan = std::make_shared<const Plan>(makePlan(scop, options));
  std::scoped_lock lock(mutex);
  if (plans.size() >= kMaxCachedPlans)
    plans.clear();
  plans.emplace(std::move(key.bytes), plan);
  return plan;
}
