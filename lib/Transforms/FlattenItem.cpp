#include "Transforms/FlattenItem.h"

#include "Backstop.h"
#include "Cost/Datapaths.h"
#include "Cost/NestCost.h"
#include "Cost/Profitable.h"
#include "Flatten/Flatten.h"
#include "Loops/Raise.h"
#include "Transforms/DraftItem.h"
#include "polyhedral/Analysis/CostModel.h"
#include "polyhedral/Stages/Reschedule.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace polyperfect;

/// The affine nest at `root` as it is, and flat. Nothing if it has no model.
static poly::Estimates estimateFlattening(Operation *root,
                                          PerfectionOptions options) {
  options.loops = LoopKinds::Affine;
  LoopTree tree(root, /*isBand=*/false, options);
  auto read = buildModel(tree, options.distinctArgs);
  auto *model = std::get_if<NestModel>(&read);
  if (!model)
    return {};
  readDatapaths(*model);
  poly::Estimates estimates;
  if (runWithBackstop(options.maxOperations, [&] {
        estimates.before = poly::estimateInput(model->scop, options);
        estimates.after = tree.getLevels().size() == 1
                              ? estimates.before
                              : poly::estimateFlattened(model->scop, options);
      }))
    return {};
  return estimates;
}

/// `reordered` holds the nests to flatten, if they are not the input.
static poly::Estimates estimateItem(RewriterBase &rewriter,
                                    const WorkItem &item, const LoopTree &tree,
                                    const Draft *reordered) {
  if (tree.isAffine() && !reordered)
    return estimateFlattening(item.loop, item.options);
  Draft raised(rewriter, item.loop);
  ParallelLevels none;
  if (raiseLoops(rewriter, raised.getScope(), tree, item.options, none))
    return {};
  poly::Estimates estimates =
      estimateFlattening(raised.getLoops().front(), item.options);
  if (!reordered)
    return estimates;
  poly::Cost total;
  for (Operation *nest : reordered->getLoops()) {
    std::optional<poly::Cost> own =
        estimateFlattening(nest, item.options).after;
    if (!own)
      return {};
    total += *own;
  }
  estimates.after = total;
  return estimates;
}

/// The outcome for a tree that would be slower as one loop. The trees inside an
/// affine one are flattened where that pays.
static ItemOutcome flattenWherePays(RewriterBase &rewriter,
                                    const WorkItem &item, const LoopTree &tree,
                                    poly::PlanCache &plans,
                                    const poly::Estimates &whole) {
  std::optional<ProfitableParts> parts;
  if (tree.isAffine() && !poly::wantsRescheduling(item.options))
    parts = findProfitableParts(tree, [&](affine::AffineForOp loop) {
      return estimateFlattening(loop, item.options);
    });
  if (!parts)
    parts = ProfitableParts{{}, {whole.before, whole.before, whole.after}};
  ItemOutcome outcome = leaveAsItWas(item, std::nullopt);
  outcome.notes = {parts->explain()};
  outcome.estimates = parts->estimates;
  for (affine::AffineForOp root : parts->roots) {
    WorkItem part = item;
    part.loop = part.root = root;
    part.options.profitable = false;
    LoopTree own(root, /*isBand=*/false, part.options);
    if (own.getLevels().size() == 1)
      continue;
    ItemOutcome flat = flattenItem(rewriter, part, own, plans, nullptr);
    outcome.changed |= flat.changed;
    outcome.obstacles.append(flat.obstacles);
  }
  return outcome;
}

/// Gives the nest in `draft` the order that the options ask for, by making it
/// perfect. If the outcome is no change, the draft is of no use.
static ItemOutcome reorderDraft(RewriterBase &rewriter, const Draft &draft,
                                const WorkItem &item, const LoopTree &tree,
                                poly::PlanCache &plans, ModelObserver observe) {
  ParallelLevels none;
  if (std::optional<Obstacle> obstacle =
          raiseLoops(rewriter, draft.getScope(), tree, item.options, none))
    return leaveAsItWas(item, obstacle);
  WorkItem ordered = makeItemFor(draft, item);
  // The forms of a perfect nest would only add idle iterations and memory.
  ordered.options.siblings = Siblings::Concatenate;
  ordered.options.emptyLoops = EmptyLoops::Widen;
  ordered.options.bounds = Bounds::Keep;
  ordered.options.carry = Carry::IterArgs;
  ordered.options.guardOp = GuardOp::Affine;
  ItemOutcome outcome = {perfectNest(rewriter, ordered, plans, observe)};
  outcome.changed = outcome.changed && outcome.plan &&
                    llvm::any_of(outcome.plan->stages, [](StringRef stage) {
                      return stage == "schedule" || stage == "tile";
                    });
  return outcome;
}

ItemOutcome polyperfect::flattenItem(RewriterBase &rewriter,
                                     const WorkItem &item, const LoopTree &tree,
                                     poly::PlanCache &plans,
                                     ModelObserver observe) {
  const PerfectionOptions &options = item.options;
  std::optional<Draft> draft;
  ItemOutcome outcome;
  std::string stages;
  if (poly::wantsRescheduling(options)) {
    ItemOutcome ordered =
        reorderDraft(rewriter, draft.emplace(rewriter, item.loop), item, tree,
                     plans, observe);
    outcome.notes = std::move(ordered.notes);
    if (ordered.changed) {
      outcome.warnings = std::move(ordered.warnings);
      stages = " (" + llvm::join(ordered.plan->stages, ", ") + ")";
    } else if (ordered.obstacles.empty() || !poly::hasScheduleText(options)) {
      for (const Obstacle &obstacle : ordered.obstacles)
        outcome.notes.push_back("nest kept in its original order: " +
                                obstacle.reason);
      draft.reset();
    } else {
      return leaveAsItWas(item, ordered.obstacles.front());
    }
  }
  // A user who gives a schedule has made the choice.
  bool weighs = options.profitable && !poly::hasScheduleText(options);
  if (weighs || wantsEstimates(options, rewriter.getContext()))
    outcome.estimates =
        estimateItem(rewriter, item, tree, draft ? &*draft : nullptr);
  const poly::Estimates &estimates = outcome.estimates;
  if (weighs && estimates.before && estimates.after &&
      estimates.after->cycles > estimates.before->cycles) {
    draft.reset();
    return flattenWherePays(rewriter, item, tree, plans, estimates);
  }
  if (!draft)
    draft.emplace(rewriter, item.loop);
  if (std::optional<Obstacle> obstacle =
          flattenLoops(rewriter, draft->getScope(), options))
    return leaveAsItWas(item, obstacle);
  commitDraft(*draft, outcome);
  size_t count = outcome.loops.size();
  outcome.summary = "made " + std::to_string(count) +
                    (count == 1 ? " flat loop" : " flat loops") + stages;
  return outcome;
}
