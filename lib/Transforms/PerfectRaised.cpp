#include "Transforms/PerfectRaised.h"

#include "Analysis/Speculation.h"
#include "Flatten/Flatten.h"
#include "Forms/Forms.h"
#include "Loops/Draft.h"
#include "Loops/LowerAffine.h"
#include "Loops/Raise.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

static ItemOutcome leaveAsItWas(const WorkItem &item,
                                std::optional<Obstacle> obstacle) {
  ItemOutcome outcome;
  outcome.loops = {item.loop};
  if (item.root)
    outcome.nests = {item.root};
  if (obstacle)
    outcome.obstacles.push_back(std::move(*obstacle));
  return outcome;
}

static void commitDraft(Draft &draft, ItemOutcome &outcome) {
  outcome.loops = draft.commit();
  outcome.changed = true;
  outcome.nests.clear();
  for (Operation *loop : outcome.loops)
    if (auto nest = dyn_cast<AffineForOp>(loop))
      outcome.nests.push_back(nest);
}

/// `item`, for the only loop of `draft`, which is an `affine.for`.
static WorkItem makeItemFor(const Draft &draft, WorkItem item) {
  item.loop = item.root = cast<AffineForOp>(draft.getLoops().front());
  // All other loops in it are statements by now.
  item.options.loops = LoopKinds::Affine;
  return item;
}

static bool asksForNewOrder(const PerfectionOptions &options) {
  return options.schedule != "original" || !options.tileSizes.empty();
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
      return leaveAsItWas(item, tree.isPerfect() && !asksForNewOrder(options)
                                    ? std::nullopt
                                    : obstacle);
    WorkItem raised = makeItemFor(draft, item);
    restrictForParallel(raised.options);
    ItemOutcome outcome = {
        perfectNest(rewriter, raised, plans, [&](const NestModel &model) {
          if (observe)
            observe(model);
          if (parallel.empty())
            return;
          auto plan = plans.get(model.scop, raised.options);
          if (!plan->refusal)
            obstacle = parallel.checkPlan(model, *plan, options.maxOperations);
        })};
    if (!outcome.changed && (tree.isPerfect() || !isPerfect(raised))) {
      outcome.nests = leaveAsItWas(item, std::nullopt).nests;
      outcome.loops = {item.loop};
      return outcome;
    }
    SmallVector<unsigned> depths;
    for (Operation *root : draft.getLoops())
      depths.push_back(
          LoopTree(root, /*isBand=*/true, raised.options).getLevels().size());
    if (!obstacle)
      obstacle = restoreParallel(outcome);
    if (!obstacle)
      obstacle = lowerAffineOps(rewriter, draft.getScope());
    if (obstacle)
      return leaveAsItWas(item, obstacle);
    for (auto [root, depth] : llvm::zip(draft.getLoops(), depths))
      if (failed(hoistBounds(rewriter, root, depth)))
        return std::nullopt;
    if (!outcome.plan)
      outcome.summary = "made 1 perfect nest (raise)";
    commitDraft(draft, outcome);
    return outcome;
  }

private:
  static bool isPerfect(const WorkItem &raised) {
    return LoopTree(raised.loop, raised.options.siblings == Siblings::Keep,
                    raised.options)
        .isPerfect();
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
        applyForms(rewriter, cast<AffineForOp>(levels[first]), options);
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

ItemOutcome polyperfect::perfectRaised(RewriterBase &rewriter,
                                       const WorkItem &item,
                                       const LoopTree &tree,
                                       poly::PlanCache &plans,
                                       ModelObserver observe) {
  const PerfectionOptions &options = item.options;
  if (tree.isPerfect() && !asksForNewOrder(options) &&
      options.bounds == Bounds::Keep && options.carry == Carry::IterArgs &&
      options.guardOp != GuardOp::Select)
    return leaveAsItWas(item, std::nullopt);
  if (std::optional<Obstacle> obstacle = ParallelLevels::findObstacle(tree))
    return leaveAsItWas(item, tree.isPerfect() && !asksForNewOrder(options)
                                  ? std::nullopt
                                  : obstacle);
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

ItemOutcome polyperfect::flattenItem(RewriterBase &rewriter,
                                     const WorkItem &item, const LoopTree &tree,
                                     poly::PlanCache &plans,
                                     ModelObserver observe) {
  const PerfectionOptions &options = item.options;
  Draft draft(rewriter, item.loop);
  ItemOutcome outcome;
  if (asksForNewOrder(options)) {
    ParallelLevels none;
    if (std::optional<Obstacle> obstacle =
            raiseLoops(rewriter, draft.getScope(), tree, options, none))
      return leaveAsItWas(item, obstacle);
    WorkItem ordered = makeItemFor(draft, item);
    ordered.options.siblings = Siblings::Concatenate;
    outcome = {perfectNest(rewriter, ordered, plans, observe)};
    if (!outcome.obstacles.empty())
      return leaveAsItWas(item, outcome.obstacles.front());
  }
  if (std::optional<Obstacle> obstacle =
          flattenLoops(rewriter, draft.getScope(), options))
    return leaveAsItWas(item, obstacle);
  outcome.plan = nullptr;
  commitDraft(draft, outcome);
  size_t count = outcome.loops.size();
  outcome.summary = "made " + std::to_string(count) +
                    (count == 1 ? " flat loop" : " flat loops");
  return outcome;
}
