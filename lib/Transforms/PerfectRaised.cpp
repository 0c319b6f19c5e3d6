#include "Transforms/PerfectRaised.h"

#include "Analysis/Speculation.h"
#include "Backstop.h"
#include "Forms/Forms.h"
#include "Loops/IdleLoops.h"
#include "Loops/LowerAffine.h"
#include "Loops/Raise.h"
#include "Transforms/DraftItem.h"
#include "polyhedral/Stages/Reschedule.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

/// A nest that has its form already misses a new order at most.
static ItemOutcome decline(const WorkItem &item, const LoopTree &tree,
                           const Obstacle &obstacle) {
  const PerfectionOptions &options = item.options;
  bool carries = llvm::any_of(tree.getLevels(), [](Operation *loop) {
    return !isParallelLoop(loop) && loop->getNumResults() > 0;
  });
  if (!tree.isPerfect() || options.bounds != Bounds::Keep ||
      (carries && options.carry != Carry::IterArgs))
    return leaveAsItWas(item, obstacle);
  ItemOutcome outcome = leaveAsItWas(item, std::nullopt);
  if (poly::wantsRescheduling(options))
    outcome.notes = {"nest kept in its original order: " + obstacle.reason};
  return outcome;
}

/// Lowering computes the bounds of a loop right before it. This moves them in
/// front of the `depth` loops from `root` in, and fails if one varies in those.
static LogicalResult hoistBounds(RewriterBase &rewriter, Operation *root,
                                 unsigned depth) {
  for (Operation *loop = root; true;) {
    Block &body = getLoopBody(loop);
    depth -= isParallelLoop(loop) ? body.getNumArguments() : 1;
    if (depth == 0)
      return success();
    while (!isLoop(loop = &body.front())) {
      if (!isSafeToHoist(loop, root) ||
          llvm::any_of(loop->getOperands(), [&](Value operand) {
            return root->isAncestor(operand.getParentRegion()->getParentOp());
          }))
        return failure();
      rewriter.moveOpBefore(loop, root);
    }
  }
}

namespace {

/// One try at raising a nest, perfecting it, and giving it valid loops again.
class RaisedAttempt {
public:
  RaisedAttempt(RewriterBase &rewriter, const WorkItem &item,
                const LoopTree &tree)
      : rewriter(rewriter), item(item), tree(tree), draft(rewriter, item.loop) {
  }

  /// Nothing if the loops must be those of scf, and have bounds that vary.
  std::optional<ItemOutcome> run(poly::PlanCache &plans,
                                 ModelObserver observe) {
    const PerfectionOptions &options = item.options;
    std::optional<Obstacle> obstacle =
        raiseLoops(rewriter, draft.getScope(), tree, options, parallel);
    if (obstacle)
      return decline(item, tree, *obstacle);
    WorkItem raised = makeItemFor(draft, item);
    restrictForParallel(raised.options);
    if (!poly::hasScheduleText(options) && !tree.isPerfect())
      shortenIdleLoops(rewriter, readTree(raised));
    auto checkParallel = [&](const NestModel &model) {
      if (observe)
        observe(model);
      if (parallel.empty())
        return;
      if (std::optional<std::string> reason =
              runWithBackstop(options.maxOperations, [&] {
                auto plan = plans.get(model.scop, raised.options);
                if (!plan->refusal)
                  obstacle =
                      parallel.checkPlan(model, *plan, options.maxOperations);
              }))
        obstacle = Obstacle{item.loop->getLoc(), std::move(*reason)};
    };
    bool isRaisedPerfect = readTree(raised).isPerfect();
    ItemOutcome outcome = {perfectNest(rewriter, raised, plans, checkParallel)};
    // The parts that `profitable` perfects are planned without that check.
    bool isUnchecked = !parallel.empty() && !outcome.plan && !isRaisedPerfect;
    if (isUnchecked ||
        (!outcome.changed && (tree.isPerfect() || !isRaisedPerfect))) {
      outcome.changed = false;
      outcome.nests = leaveAsItWas(item, std::nullopt).nests;
      outcome.loops = {item.loop};
      return outcome;
    }
    SmallVector<unsigned> depths;
    for (Operation *root : draft.getLoops())
      depths.push_back(countPerfectLevels(root, raised.options));
    if (!obstacle)
      obstacle = restoreParallel(outcome);
    if (!obstacle)
      obstacle = lowerAffineOps(rewriter, draft.getScope());
    if (obstacle)
      return decline(item, tree, *obstacle);
    for (auto [root, depth] : llvm::zip(draft.getLoops(), depths))
      if (failed(hoistBounds(rewriter, root, depth)))
        return std::nullopt;
    if (!outcome.plan && isRaisedPerfect)
      outcome.summary = "made 1 perfect nest (raise)";
    commitDraft(draft, outcome);
    return outcome;
  }

private:
  static LoopTree readTree(const WorkItem &raised) {
    return {raised.loop, raised.options.siblings == Siblings::Keep,
            raised.options};
  }

  static unsigned countPerfectLevels(Operation *root,
                                     const PerfectionOptions &options) {
    LoopTree band(root, /*isBand=*/true, options);
    unsigned count = 1;
    while (count < band.getLevels().size() &&
           llvm::hasNItems(getLoopBody(band.getLevels()[count - 1]), 2))
      ++count;
    return count;
  }

  /// The forms take the loops for sequential, and would let their iterations
  /// share a cell.
  void restrictForParallel(PerfectionOptions &options) const {
    if (parallel.empty())
      return;
    options.carry = Carry::IterArgs;
    if (options.guardOp == GuardOp::Select)
      options.guardOp = GuardOp::Scf;
    if (parallel.hasReduction()) {
      options.statements = Statements::Sink;
      if (options.siblings != Siblings::Keep)
        options.siblings = Siblings::Concatenate;
    }
  }

  /// Then the sequential loops inside the last parallel one get their form.
  std::optional<Obstacle> restoreParallel(ItemOutcome &outcome) {
    if (parallel.empty())
      return std::nullopt;
    if (std::optional<Obstacle> obstacle =
            parallel.restore(rewriter, draft.getScope()))
      return obstacle;
    PerfectionOptions options = item.options;
    options.carry = Carry::IterArgs;
    for (Operation *root : draft.getLoops()) {
      LoopTree band(root, /*isBand=*/true, options);
      ArrayRef<Operation *> levels = band.getLevels();
      if (item.options.carry != Carry::IterArgs &&
          isa<AffineForOp>(levels.back()) && levels.back()->getNumResults() > 0)
        outcome.obstacles.push_back(
            {levels.back()->getLoc(),
             "this loop keeps its iter_args, as the parallel loop around it "
             "would share a cell"});
      size_t first = levels.size();
      while (first > 0 && isa<AffineForOp>(levels[first - 1]))
        --first;
      if (options.guardOp == GuardOp::Select && first < levels.size())
        applyGuardOp(rewriter, cast<AffineForOp>(levels[first]), options);
    }
    return std::nullopt;
  }

  RewriterBase &rewriter;
  const WorkItem &item;
  const LoopTree &tree;
  Draft draft;
  ParallelLevels parallel;
};

} // namespace

static ItemOutcome perfectInOrder(RewriterBase &rewriter, const WorkItem &item,
                                  const LoopTree &tree, poly::PlanCache &plans,
                                  ModelObserver observe) {
  const PerfectionOptions &options = item.options;
  if (tree.isPerfect() && !poly::wantsRescheduling(options) &&
      options.bounds == Bounds::Keep && options.carry == Carry::IterArgs &&
      options.guardOp != GuardOp::Select)
    return leaveAsItWas(item, std::nullopt);
  if (std::optional<Obstacle> obstacle = ParallelLevels::findObstacle(tree))
    return decline(item, tree, *obstacle);
  std::optional<ItemOutcome> outcome =
      RaisedAttempt(rewriter, item, tree).run(plans, observe);
  if (!outcome && options.bounds == Bounds::Keep) {
    WorkItem boxed = item;
    boxed.options.bounds = Bounds::Rectangular;
    outcome = RaisedAttempt(rewriter, boxed, tree).run(plans, observe);
  }
  return outcome ? std::move(*outcome)
                 : leaveAsItWas(item, Obstacle{item.loop->getLoc(),
                                               "its bounds would have to be "
                                               "computed between its loops"});
}

ItemOutcome polyperfect::perfectRaised(RewriterBase &rewriter,
                                       const WorkItem &item,
                                       const LoopTree &tree,
                                       poly::PlanCache &plans,
                                       ModelObserver observe) {
  ItemOutcome outcome = perfectInOrder(rewriter, item, tree, plans, observe);
  if (outcome.changed || outcome.obstacles.empty() ||
      !poly::wantsRescheduling(item.options) ||
      poly::hasScheduleText(item.options))
    return outcome;
  // The planner does not know which loops must stay parallel, or become those
  // of scf. An order that it chose must not cost the nest its perfection.
  WorkItem original = item;
  original.options.schedule = "original";
  original.options.tileSizes.clear();
  ItemOutcome kept = perfectInOrder(rewriter, original, tree, plans, observe);
  if (kept.changed)
    kept.notes.insert(kept.notes.begin(), "nest kept in its original order: " +
                                              outcome.obstacles.front().reason);
  return kept;
}
