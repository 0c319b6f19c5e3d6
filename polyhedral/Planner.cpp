#include "polyhedral/Planner.h"

#include "polyhedral/Analysis/BandProperties.h"
#include "polyhedral/Analysis/Convergence.h"
#include "polyhedral/Analysis/Waste.h"
#include "polyhedral/Guards/Guards.h"
#include "polyhedral/Ranges/Fit.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Search/Search.h"
#include "polyhedral/Stages/AbsorbIfs.h"
#include "polyhedral/Stages/Carry.h"
#include "polyhedral/Stages/Concatenate.h"
#include "polyhedral/Stages/Embed.h"
#include "polyhedral/Stages/Forks.h"
#include "polyhedral/Stages/Hull.h"
#include "polyhedral/Stages/Layout.h"
#include "polyhedral/Stages/Peel.h"
#include "polyhedral/Stages/Place.h"
#include "polyhedral/Stages/Relax.h"
#include "polyhedral/Stages/Split.h"
#include "polyhedral/Stages/Widen.h"

#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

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

/// A nest is planned twice at most, and each time the dependence analysis has a
/// budget apart from the stages that must succeed.
static uint64_t shareOf(const PerfectionOptions &options) {
  return options.maxOperations / 4 + 1;
}

/// `printer` has a budget of its own, so asking for a tree changes no plan.
static std::string printTree(const Prover &printer,
                             const std::function<isl::schedule()> &build) {
  std::string text;
  return printer.getIsl().withinBudget([&] { text = toYaml(build()); })
             ? text
             : "# too large to print within max-operations\n";
}

Planner::Planner(const Scop &input, const PerfectionOptions &options)
    : input(input), options(options),
      prover(contextFor(input, options), plan.parameters, shareOf(options)),
      dependences(std::in_place, input, plan.parameters, shareOf(options)),
      isExpanded(input.storages.size()) {
  plan.parameters = Parameters(input.numParameters);
}

bool Planner::record(const std::string &stage, bool hasChanged) {
  if (hasChanged && std::find(plan.stages.begin(), plan.stages.end(), stage) ==
                        plan.stages.end())
    plan.stages.push_back(stage);
  return hasChanged;
}

void Planner::recordWidening(const Loop &loop) {
  if (options.emptyLoops == EmptyLoops::Keep)
    throw Refusal("this loop can be empty, and empty-loops=keep does not "
                  "allow widening it",
                  &loop);
  record("widen", true);
}

void Planner::recordExpansions(const Schedule &schedule) {
  record("expand", !schedule.expansions.empty());
  for (const Expansion &expansion : schedule.expansions) {
    isExpanded[expansion.storage] = true;
    plan.expansions.push_back(expansion);
  }
  checkScratchLimit(plan.expansions, input, options);
}

Schedule Planner::absorbIfs() {
  Schedule schedule;
  Node &root = schedule.trees.emplace_back(input.root);
  keepsLoops = !record("absorb-ifs", poly::absorbIfs(root));
  if (wantsSchedules(options)) {
    Prover printer(input.context, plan.parameters, options.maxOperations);
    plan.scheduleBefore = printTree(
        printer, [&] { return buildSchedule(root, input.enclosing, printer); });
  }
  return schedule;
}

Schedule Planner::reschedule(Schedule schedule) {
  if (!wantsRescheduling(options))
    return schedule;
  auto search = [&](IslContext &isl, IslScop &scop, const Node &root) {
    SearchResult result = searchSchedule(isl, scop, root, options);
    if (result.isCutShort)
      plan.notes.emplace_back("the search for a schedule spent its budget, and "
                              "took the best so far; raise max-operations");
    return result.schedule;
  };
  rescheduling = poly::reschedule(input, schedule.trees.front(), options,
                                  plan.parameters, search);
  if (!options.tileSizes.empty() && !(rescheduling && rescheduling->isTiled))
    plan.notes.emplace_back("nest not tiled: in this order, no two of its "
                            "loops form a permutable band");
  if (!rescheduling)
    return schedule;
  record("schedule", rescheduling->isNew);
  record("tile", rescheduling->isTiled);
  recordExpansions(rescheduling->schedule);
  keepsLoops = false;
  dependences.emplace(getScop(), plan.parameters, shareOf(options));
  return std::move(rescheduling->schedule);
}

Schedule Planner::resolveForks(Schedule schedule) {
  PerfectionOptions own = options;
  // Concatenation alone keeps the order that the user gave, or the search.
  bool isFinal =
      options.schedule != "isl" && rescheduling && rescheduling->isNew;
  if ((isFinal || hasScheduleText(options)) && own.siblings == Siblings::Auto)
    own.siblings = Siblings::Concatenate;
  Schedule resolved{{}, std::move(schedule.expansions)};
  for (const Node &tree : schedule.trees) {
    Resolution resolution = poly::resolveForks(tree, own, *dependences);
    record("distribute", resolution.trees.size() > 1);
    recordExpansions(resolution);
    keepsLoops &= !record("unroll", resolution.isUnrolled);
    keepsLoops &= !record("tighten", resolution.isTightened);
    keepsLoops &= !record("fuse", resolution.isFused);
    keepsLoops &= !record("interchange", resolution.isInterchanged);
    for (Node &part : resolution.trees)
      resolved.trees.push_back(std::move(part));
    for (Expansion &expansion : resolution.expansions)
      resolved.expansions.push_back(std::move(expansion));
  }
  return resolved;
}

Schedule Planner::peel(Schedule schedule) {
  // The other options keep each tree in one nest, or each loop as long as it
  // is.
  if (options.schedule != "pipeline" || !rescheduling ||
      !options.tileSizes.empty() || options.emptyLoops == EmptyLoops::Keep ||
      options.siblings == Siblings::Concatenate ||
      options.siblings == Siblings::Fuse)
    return schedule;
  Dependences own(getScop(), plan.parameters, shareOf(options));
  for (Node &tree : std::exchange(schedule.trees, {})) {
    std::vector<Node> parts =
        poly::peel(std::move(tree), isExpanded, options, own);
    record("peel", parts.size() > 1);
    std::move(parts.begin(), parts.end(), std::back_inserter(schedule.trees));
  }
  return schedule;
}

Node Planner::place(Node tree) {
  poly::place(tree, isExpanded, *dependences);
  return tree;
}

Band Planner::concatenate(const Node &tree) {
  treeKeepsLoops = !record("concatenate", tree.hasFork());
  auto [band, padded] = poly::concatenate(tree, input.enclosing, prover);
  if (padded)
    recordWidening(*padded);
  findFirstUses(band, getScop(), isExpanded);
  return std::move(band);
}

std::vector<Band> Planner::splitOrphans(Band band) {
  std::vector<Band> parts;
  Prover &own = dependences->getProver();
  if (options.emptyLoops != EmptyLoops::Split ||
      !own.getIsl().withinBudget(
          [&] { parts = poly::splitOrphans(band, *dependences, own); }))
    parts.push_back(std::move(band));
  record("split", parts.size() > 1);
  return parts;
}

Band Planner::makeHull(Band band) {
  sinkStarts(band, getScop(), options, prover);
  bool hasInputLoops = keepsLoops && treeKeepsLoops;
  LayoutChanges layout =
      chooseLayout(band, options, hasInputLoops, *dependences, prover);
  record("move", layout.hasMoved);
  record("pad", layout.hasPadded);
  record("rectangularize", options.bounds != Bounds::Keep);
  for (const Loop &loop : poly::makeHull(band, options, hasInputLoops, prover))
    recordWidening(loop);
  return band;
}

PerfectNest Planner::embed(Band band) {
  std::vector<bool> mayRunAgain;
  if (usesMaySet(options))
    mayRunAgain = findIdempotent(band, *dependences);
  return poly::embed(std::move(band), getScop(), mayRunAgain);
}

PerfectNest Planner::deriveGuards(PerfectNest perfect) {
  poly::deriveGuards(perfect, options, prover);
  return perfect;
}

/// The properties of a new band are found afresh, so those that its schedule
/// claimed stay exactly where they hold.
std::string Planner::describe(const PerfectNest &perfect) {
  Annotations annotations;
  if (rescheduling) {
    Dependences own(getScop(), plan.parameters, options.maxOperations);
    BandProperties properties = findBandProperties(perfect, own);
    annotations = {properties.isPermutable, std::move(properties.isCoincident),
                   rescheduling->marks};
  }
  Prover printer(contextFor(input, options), plan.parameters,
                 options.maxOperations);
  return printTree(
      printer, [&] { return buildSchedule(perfect, annotations, printer); });
}

void Planner::add(PerfectNest perfect) {
  planCarrying(perfect, getScop(), isExpanded, options, prover);
  checkConvergence(perfect, input);
  if (wantsSchedules(options))
    plan.schedulesAfter.push_back(describe(perfect));
  plan.nests.push_back(std::move(perfect));
}

Plan Planner::finish() {
  plan.shifted = fitRanges(plan, input, rescheduling.has_value(),
                           options.bounds != Bounds::Keep);
  // Most nests are only sunk, which adds no iterations or arrays.
  if (!plan.stages.empty() || options.carry == Carry::Array ||
      hasDataTest(input.root))
    plan.warnings =
        findWaste(input, plan.nests, plan.expansions, plan.parameters, options);
  return std::move(plan);
}
