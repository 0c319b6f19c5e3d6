#include "Transforms/PerfectNest.h"

#include "Backstop.h"
#include "Cost/Datapaths.h"
#include "Cost/NestCost.h"
#include "Cost/Profitable.h"
#include "Emit/Emit.h"
#include "Forms/Forms.h"
#include "Guards/Accumulators.h"
#include "Guards/ExplainGuards.h"
#include "Guards/ImpliedTests.h"
#include "polyhedral/Guards/Strategies.h"
#include "polyhedral/Stages/Reschedule.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

static bool isPlainBound(AffineMap map, ValueRange operands,
                         const LoopTree &tree) {
  return map.isSingleConstant() ||
         (map.getNumResults() == 1 && isa<AffineSymbolExpr>(map.getResult(0)) &&
          !tree.defines(operands.front()));
}

static bool hasForm(const LoopTree &tree, Bounds bounds) {
  auto conforms = [&](AffineForOp loop) {
    bool isNormal = loop.hasConstantLowerBound() &&
                    loop.getConstantLowerBound() == 0 && loop.getStep() == 1;
    return (bounds != Bounds::Normalized || isNormal) &&
           isPlainBound(loop.getLowerBoundMap(), loop.getLowerBoundOperands(),
                        tree) &&
           isPlainBound(loop.getUpperBoundMap(), loop.getUpperBoundOperands(),
                        tree);
  };
  return tree.isPerfect() &&
         (bounds == Bounds::Keep || llvm::all_of(tree.getLoops(), conforms));
}

/// A single loop around one statement has no other order, unless a user says
/// so.
static bool wantsOtherOrder(const LoopTree &tree,
                            const PerfectionOptions &options) {
  return poly::hasScheduleText(options) || options.schedule == "pipeline" ||
         (poly::wantsRescheduling(options) && tree.getLevels().size() > 1);
}

static bool mustChange(const LoopTree &tree, const PerfectionOptions &options) {
  return !hasForm(tree, options.bounds) ||
         findUnwantedIterArgs(tree.getLoops(), options);
}

namespace {

struct PlannedNest {
  NestModel model;
  /// Null if the nest has its form, and the search found no better order.
  std::shared_ptr<const poly::Plan> plan = nullptr;
  poly::Estimates estimates = {};
};

} // namespace

/// Changes no IR.
static std::variant<PlannedNest, Obstacle>
planNest(const LoopTree &tree, const PerfectionOptions &options,
         poly::PlanCache &plans, bool estimates) {
  // A given schedule names the statements that were exported.
  bool isSearched = options.schedule == "pipeline";
  bool promotesCells = isSearched || (!poly::hasScheduleText(options) &&
                                      poly::usesMaySet(options));
  std::variant<NestModel, Obstacle> read =
      buildModel(tree, options.distinctArgs, promotesCells, isSearched);
  if (auto *obstacle = std::get_if<Obstacle>(&read))
    return std::move(*obstacle);
  PlannedNest nest{std::get<NestModel>(std::move(read))};
  if (weighsChoices(tree, options))
    readDatapaths(nest.model);
  if (std::optional<std::string> reason =
          runWithBackstop(options.maxOperations, [&] {
            nest.plan = plans.get(nest.model.scop, options);
            if (estimates)
              nest.estimates = estimatePlan(nest.model, *nest.plan, options);
          }))
    return Obstacle{tree.getRoot().getLoc(), std::move(*reason)};
  if (isSearched && !nest.plan->refusal && nest.plan->notes.empty() &&
      !llvm::is_contained(nest.plan->stages, "schedule") &&
      options.tileSizes.empty() && !mustChange(tree, options)) {
    nest.plan = nullptr;
    nest.estimates.after = nest.estimates.before;
  }
  return nest;
}

static unsigned countConstraints(const poly::Plan &plan) {
  unsigned count = 0;
  for (const poly::PerfectNest &perfect : plan.nests)
    count += perfect.entry.countConstraints() + countConstraints(perfect.body);
  return count;
}

/// For `guards=minimal`: replaces the nest of `tree`, and `nest` with it, by
/// one that carries its accumulators, if that needs fewer constraints.
static void carryAccumulators(RewriterBase &rewriter, const LoopTree &tree,
                              const PerfectionOptions &options,
                              poly::PlanCache &plans, PlannedNest &nest) {
  if (!nest.plan || countConstraints(*nest.plan) == 0 ||
      !poly::searchesForGuards(options) || poly::wantsRescheduling(options) ||
      options.carry != Carry::IterArgs)
    return;
  AffineForOp copy = copyWithAccumulators(rewriter, tree, options.distinctArgs);
  if (!copy)
    return;
  auto planned =
      planNest(LoopTree(copy, options.siblings == Siblings::Keep, options),
               options, plans, nest.estimates.before.has_value());
  auto *other = std::get_if<PlannedNest>(&planned);
  if (!other || other->plan->refusal ||
      countConstraints(*other->plan) >= countConstraints(*nest.plan))
    return rewriter.eraseOp(copy);
  other->estimates.before = nest.estimates.before;
  nest = std::move(*other);
  rewriter.replaceOp(tree.getRoot(), copy);
}

/// Returns the obstacle that leaves the nest as it was, if there is one.
static std::optional<Obstacle>
rewrite(RewriterBase &rewriter, const LoopTree &tree,
        const PerfectionOptions &options, poly::PlanCache &plans,
        ModelObserver observe, NestOutcome &outcome) {
  auto planned = planNest(tree, options, plans,
                          wantsEstimates(options, rewriter.getContext()));
  if (auto *obstacle = std::get_if<Obstacle>(&planned))
    return std::move(*obstacle);
  carryAccumulators(rewriter, tree, options, plans,
                    std::get<PlannedNest>(planned));
  const auto &[model, plan, estimates] = std::get<PlannedNest>(planned);
  outcome.plan = plan;
  outcome.estimates = estimates;
  if (!plan)
    return std::nullopt;
  if (observe)
    observe(model);
  if (plan->refusal) {
    outcome.estimates.after = estimates.before;
    return Obstacle{model.loops[plan->refusal->source.value_or(0)]->getLoc(),
                    plan->refusal->what()};
  }
  outcome.notes = plan->notes;
  outcome.warnings = plan->warnings;
  explainGuards(*plan, options, outcome.notes, outcome.warnings);
  outcome.nests = emit(rewriter, model, *plan, options.bounds != Bounds::Keep);
  dropImpliedTests(rewriter, outcome.nests, *plan, options, outcome.notes);
  outcome.changed = true;
  return std::nullopt;
}

/// For `profitable`: if the outermost loop of `tree` is better left as it is,
/// perfects the nests inside where that pays, and returns the outcome.
static std::optional<NestOutcome>
perfectWherePays(RewriterBase &rewriter, const LoopTree &tree,
                 const PerfectionOptions &options, poly::PlanCache &plans) {
  // The only child of a loop that was too hard to search has the same
  // dependences, and would spend another budget on them.
  llvm::SmallPtrSet<Operation *, 4> unsearched;
  auto optionsFor = [&](AffineForOp loop) {
    PerfectionOptions own = options;
    if (unsearched.contains(loop))
      own.schedule = "original";
    return own;
  };
  auto estimate = [&](AffineForOp loop) {
    PerfectionOptions own = optionsFor(loop);
    LoopTree part(loop, own.siblings == Siblings::Keep, own);
    if (!mustChange(part, own) && !wantsOtherOrder(part, own))
      return estimateUnchanged(part, own);
    auto planned = planNest(part, own, plans, /*estimates=*/true);
    auto *nest = std::get_if<PlannedNest>(&planned);
    if (!nest)
      return poly::Estimates();
    if (SmallVector<Operation *> children = findChildLoops(loop);
        children.size() == 1 && options.schedule == "pipeline" &&
        (unsearched.contains(loop) || (nest->plan && nest->plan->isFallback)))
      unsearched.insert(children.front());
    return nest->estimates;
  };
  std::optional<ProfitableParts> parts = findProfitableParts(tree, estimate);
  if (!parts)
    return std::nullopt;
  NestOutcome outcome;
  outcome.nests = {tree.getRoot()};
  outcome.notes = {parts->explain()};
  outcome.estimates = parts->estimates;
  for (AffineForOp loop : parts->roots) {
    WorkItem inner{loop, optionsFor(loop)};
    inner.options.profitable = false;
    NestOutcome own = perfectNest(rewriter, inner, plans);
    outcome.changed |= own.changed;
    outcome.obstacles.append(own.obstacles);
    llvm::append_range(outcome.notes, own.notes);
    llvm::append_range(outcome.warnings, own.warnings);
  }
  return outcome;
}

NestOutcome polyperfect::perfectNest(RewriterBase &rewriter,
                                     const WorkItem &item,
                                     poly::PlanCache &plans,
                                     ModelObserver observe) {
  const PerfectionOptions &options = item.options;
  NestOutcome outcome;
  outcome.nests = {item.root};
  if (item.isSkipped)
    return outcome;
  LoopTree tree(item.root, options.siblings == Siblings::Keep, options);
  // A user who gives a schedule has made the choice.
  if (options.profitable && !options.flatten && !poly::hasScheduleText(options))
    if (auto partial = perfectWherePays(rewriter, tree, options, plans))
      return std::move(*partial);
  bool isNeeded = mustChange(tree, options);
  if (isNeeded || wantsOtherOrder(tree, options)) {
    if (std::optional<Obstacle> obstacle =
            rewrite(rewriter, tree, options, plans, observe, outcome)) {
      if (isNeeded) {
        outcome.obstacles.push_back(std::move(*obstacle));
        return outcome;
      }
      outcome.plan = nullptr;
      outcome.notes = {"nest kept in its original order: " + obstacle->reason};
    }
  } else if (wantsEstimates(options, rewriter.getContext())) {
    outcome.estimates = estimateUnchanged(tree, options);
  }

  for (AffineForOp nest : outcome.nests) {
    if (std::optional<Obstacle> obstacle = checkCarry(nest, options))
      outcome.obstacles.push_back(std::move(*obstacle));
    outcome.changed |= applyGuardOp(rewriter, nest, options);
  }
  return outcome;
}
