#include "polyhedral/Planner.h"

#include "polyhedral/Analysis/BandProperties.h"
#include "polyhedral/Analysis/Convergence.h"
#include "polyhedral/Cost/Waste.h"
#include "polyhedral/Guards/Guards.h"
#include "polyhedral/Ranges/Fit.h"
#include "polyhedral/Schedule/ScheduleTree.h"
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

#include "polyhedral/Analysis/Parallelism.h"
#include "polyhedral/Budget.h"
#include "polyhedral/Cost/ScratchSize.h"
#include "polyhedral/Guards/CheckGuards.h"
#include "polyhedral/Stages/KeepForks.h"
#include "polyhedral/Stages/Merge.h"
#include "polyhedral/Stages/Rectangularize.h"
#include "polyhedral/Stages/SplitRanges.h"
#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr const char *kTooLarge =
    "# too large to print within max-operations\n";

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

static Condition contextFor(const Scop &scop, const Request &request) {
  Condition context = scop.context;
  if (request.emptyLoops == EmptyLoops::AssumeNone)
    addPromises(scop.root, context);
  return context;
}

/// The dependence analysis has a quota apart from the stages that must succeed,
/// and both leave some of the budget to the next attempt.
static uint64_t shareOf(const Request &request) {
  return request.maxOperations / 4 + 1;
}

static std::string printTree(const IslContext &isl,
                             const std::function<isl::schedule()> &build) {
  std::string text;
  return isl.withinBudget([&] { text = toYaml(build()); }) ? text : kTooLarge;
}

Planner::Planner(const Scop &input, const Request &asked)
    : input(input), request(restrictForParallel(asked, input)),
      prover(contextFor(input, request), plan.parameters, shareOf(request)),
      dependences(std::in_place, input, plan.parameters, shareOf(request)),
      isExpanded(input.storages.size()) {
  plan.parameters = Parameters(input.numParameters);
}

bool Planner::record(const std::string &stage, bool hasChanged) {
  if (hasChanged && !plan.hasStage(stage))
    plan.stages.push_back(stage);
  return hasChanged;
}

void Planner::recordWidening(const Loop &loop) {
  if (request.emptyLoops == EmptyLoops::Keep)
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
  checkScratchLimit(plan.expansions, input, request);
}

Schedule Planner::absorbIfs() {
  Schedule schedule;
  Node &root = schedule.trees.emplace_back(input.root);
  keepsLoops = !record("absorb-ifs", poly::absorbIfs(root));
  if (request.printsTrees) {
    Budget apart(request.maxOperations);
    Prover printer(input.context, plan.parameters, request.maxOperations);
    plan.scheduleBefore = printTree(printer.getIsl(), [&] {
      return buildSchedule(root, input.enclosing, printer);
    });
  }
  return schedule;
}

Schedule Planner::reschedule(Schedule schedule) {
  if (!request.reorders())
    return schedule;
  rescheduling = poly::reschedule(input, schedule.trees.front(), request,
                                  plan.parameters, plan.notes);
  if (!request.tileSizes.empty() && !(rescheduling && rescheduling->isTiled))
    plan.notes.emplace_back("nest not tiled: in this order, no two of its "
                            "loops form a permutable band");
  if (!rescheduling)
    return schedule;
  record("schedule", rescheduling->isNew);
  record("tile", rescheduling->isTiled);
  record("wavefront", rescheduling->isWavefront);
  recordExpansions(rescheduling->schedule);
  keepsLoops = false;
  dependences.emplace(getScop(), plan.parameters, shareOf(request));
  return std::move(rescheduling->schedule);
}

Schedule Planner::splitRanges(Schedule schedule) {
  CostModel model(input, request, *dependences);
  if (request.hasOrder<SearchedOrder>())
    record("split-range",
           poly::splitRanges(schedule, request, model, *dependences));
  return schedule;
}

std::vector<Band> Planner::keepForks(const Schedule &schedule) {
  std::vector<Band> bands;
  for (size_t k = 0; k < schedule.trees.size() && plan.hasNewOrder(); ++k)
    for (Band &band : poly::keepForks(schedule.trees[k], getScop()))
      bands.push_back(std::move(band));
  return bands;
}

Schedule Planner::resolveForks(Schedule schedule) {
  Siblings siblings = request.siblings;
  // Concatenation alone keeps the order that the user gave, or the search.
  bool isFinal =
      !request.hasOrder<IslOrder>() && rescheduling && rescheduling->isNew;
  if ((isFinal || request.hasOrder<GivenOrder>()) && siblings == Siblings::Auto)
    siblings = Siblings::Concatenate;
  Schedule resolved{{}, std::move(schedule.expansions)};
  for (const Node &tree : schedule.trees) {
    Resolution resolution =
        poly::resolveForks(tree, siblings, request, *dependences);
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
  if (!request.hasOrder<SearchedOrder>() || !rescheduling ||
      !request.tileSizes.empty() || request.emptyLoops == EmptyLoops::Keep ||
      request.siblings == Siblings::Concatenate ||
      request.siblings == Siblings::Fuse)
    return schedule;
  Dependences own(getScop(), plan.parameters, shareOf(request));
  for (Node &tree : std::exchange(schedule.trees, {})) {
    std::vector<Node> parts =
        poly::peel(std::move(tree), isExpanded, request, own);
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
  if (request.emptyLoops != EmptyLoops::Split ||
      !own.getIsl().withinBudget(
          [&] { parts = poly::splitOrphans(band, *dependences, own); }))
    parts.push_back(std::move(band));
  record("split", parts.size() > 1);
  return parts;
}

Band Planner::makeHull(Band band) {
  sinkStarts(band, getScop(), request, prover);
  bool hasInputLoops = keepsLoops && treeKeepsLoops;
  LayoutChanges layout =
      chooseLayout(band, request, hasInputLoops, *dependences, prover);
  record("move", layout.hasMoved);
  record("pad", layout.hasPadded);
  mergesBlocks = layout.merges;
  Band hull = band;
  Loops widened =
      poly::makeHull(hull, request, hasInputLoops, prover, layout.isTight);
  bool isBoxed = mustBeRectangular(hull, input, plan.parameters);
  if (isBoxed) {
    rectangularize(hull = std::move(band), /*normalize=*/false, prover);
    hull.entry = {};
    widened =
        poly::makeHull(hull, request, hasInputLoops, prover, layout.isTight);
  }
  record("rectangularize", isBoxed || request.bounds != Bounds::Keep);
  for (const Loop &loop : widened)
    recordWidening(loop);
  return hull;
}

Embedding Planner::embed(Band band) {
  std::vector<bool> mayRunAgain;
  if (request.guards.usesMaySet())
    mayRunAgain = findIdempotent(band, *dependences);
  Embedding embedding{std::make_unique<IslContext>(request.maxOperations),
                      {},
                      poly::embed(std::move(band), getScop(), mayRunAgain)};
  record("merge",
         mergesBlocks && mergeEqualBlocks(embedding.nest, getScop(), prover));
  if (!embedding.isl->withinBudget([&] {
        embedding.tree = std::make_unique<isl::schedule>(
            buildSchedule(*embedding.isl, embedding.nest, prover));
      }) &&
      request.guards.name != "plain")
    throw QuotaSpent();
  return embedding;
}

void Planner::deriveGuards(Embedding &embedding) {
  poly::deriveGuards(embedding.nest, input, request, prover);
  if (embedding.tree && !embedding.isl->withinBudget([&] {
        checkGuards(*embedding.isl, *embedding.tree, embedding.nest, prover);
      }) &&
      request.guards.name != "plain")
    throw QuotaSpent();
}

/// The properties of a new band are found afresh, so those that its schedule
/// claimed stay exactly where they hold.
std::string Planner::describe(const Embedding &embedding) {
  if (!embedding.tree)
    return kTooLarge;
  const PerfectNest &perfect = embedding.nest;
  embedding.isl->leaveBudget();
  Budget apart(request.maxOperations);
  Annotations annotations;
  if (rescheduling) {
    Dependences own(getScop(), plan.parameters, request.maxOperations);
    BandProperties properties = findBandProperties(perfect, own);
    annotations = {properties.isPermutable, std::move(properties.isCoincident),
                   rescheduling->marks};
  }
  return printTree(*embedding.isl, [&] {
    return annotate(*embedding.isl, *embedding.tree, perfect, annotations);
  });
}

void Planner::add(Embedding embedding) {
  PerfectNest &perfect = embedding.nest;
  planCarrying(perfect, getScop(), isExpanded, request, prover);
  checkConvergence(perfect, input);
  if (request.printsTrees)
    plan.schedulesAfter.push_back(describe(embedding));
  plan.nests.push_back(std::move(perfect));
}

Plan Planner::finish() {
  checkParallelism(plan, input, shareOf(request));
  plan.shifted = fitRanges(plan, input, rescheduling.has_value(),
                           request.bounds != Bounds::Keep);
  // Most nests are only sunk, which adds no iterations or arrays.
  if (!request.keepsForks &&
      (!plan.stages.empty() || request.carry == Carry::Array ||
       hasDataTest(input.root)))
    plan.warnings =
        findWaste(input, plan.nests, plan.expansions, plan.parameters, request);
  record("plain-guards", request.guards.isForLackOfBudget);
  return std::move(plan);
}
