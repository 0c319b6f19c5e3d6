#include "Transforms/PerfectItem.h"

#include "Analysis/Symbols.h"
#include "Forms/Forms.h"
#include "Loops/Directives.h"
#include "Loops/Imperfections.h"
#include "Transforms/DraftItem.h"
#include "Transforms/FlattenItem.h"
#include "Transforms/PerfectRaised.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

static ItemOutcome perfectAffine(RewriterBase &rewriter, const WorkItem &item,
                                 poly::PlanCache &plans,
                                 ModelObserver observe) {
  ItemOutcome outcome = {perfectNest(rewriter, item, plans, observe)};
  outcome.loops.assign(outcome.nests.begin(), outcome.nests.end());
  return outcome;
}

/// MLIR takes a result of a pure operation for a symbol, if its operands are.
/// That may be `loop`, or an operation around it.
static std::optional<Obstacle> findSymbolicResult(Operation *loop) {
  for (Operation *op = loop; op && !op->hasTrait<OpTrait::AffineScope>();
       op = op->getParentOp())
    if (llvm::any_of(op->getResults(), mustStaySymbol))
      return Obstacle{op->getLoc(), "an affine map uses a result of this "
                                    "operation, which would no longer be a "
                                    "valid symbol"};
  return std::nullopt;
}

/// One loop is flat already, and a schedule could only make it several.
static ItemOutcome keepSingleLoop(RewriterBase &rewriter,
                                  const WorkItem &item) {
  ItemOutcome outcome = leaveAsItWas(item, std::nullopt);
  outcome.changed =
      item.root && applyGuardOp(rewriter, item.root, item.options);
  return outcome;
}

/// Where `tree` was declined, its nests of `affine.for` still get what they
/// would under `loops=affine`. Inner ones come first.
static void perfectAffineParts(RewriterBase &rewriter, WorkItem part,
                               const LoopTree &tree, poly::PlanCache &plans,
                               ItemOutcome &outcome) {
  part.options.loops = LoopKinds::Affine;
  SmallVector<AffineForOp> roots;
  for (AffineForOp loop : tree.getLoops())
    if (loop == tree.getLevels().front() ||
        !isa<AffineForOp>(
            loop->getParentOfType<LoopLikeOpInterface>().getOperation()))
      roots.push_back(loop);
  for (AffineForOp root : llvm::reverse(roots)) {
    bool isOutermost = root == tree.getLevels().front();
    part.loop = part.root = root;
    ItemOutcome own = perfectItem(rewriter, part, plans);
    outcome.changed |= own.changed;
    if (isOutermost) {
      outcome.nests = std::move(own.nests);
      outcome.loops = std::move(own.loops);
    }
  }
}

/// `siblings=keep` takes the loops of a fork for statements. A new order may
/// give one of them a nest of its own, which is then no fork, and imperfect.
static void explainPartedForks(ArrayRef<Operation *> nests,
                               const PerfectionOptions &options,
                               SmallVectorImpl<Obstacle> &obstacles) {
  for (Operation *nest : nests)
    if (options.siblings == Siblings::Keep && !hasFinalShape(nest, options))
      obstacles.push_back({nest->getLoc(),
                           "a loop in it was parted from the siblings that "
                           "siblings=keep had left; run the pass again"});
}

ItemOutcome polyperfect::perfectItem(RewriterBase &rewriter,
                                     const WorkItem &item,
                                     poly::PlanCache &plans,
                                     ModelObserver observe) {
  const PerfectionOptions &options = item.options;
  if (item.root && (item.isPlain || item.isSkipped))
    return perfectAffine(rewriter, item, plans, observe);
  ItemOutcome outcome;
  outcome.loops = {item.loop};
  if (item.isSkipped)
    return outcome;
  SmallVector<Obstacle, 0> others = explainOtherLoops(item.loop, options);
  if (!isOfKind(item.loop, options)) {
    outcome.obstacles = std::move(others);
    return outcome;
  }

  LoopTree tree(item.loop, options.siblings == Siblings::Keep, options);
  DirectiveTracker directives(rewriter, tree.getLevels(), options);
  bool hasInnerLoops = !tree.getInnerLoops().empty();
  bool flattens = options.flatten && tree.getLevels().size() > 1;
  if (std::optional<Obstacle> symbol =
          flattens || (!tree.isAffine() && !tree.isPerfect())
              ? findSymbolicResult(item.loop)
              : std::nullopt)
    outcome = leaveAsItWas(item, symbol);
  else if (flattens)
    outcome = flattenItem(rewriter, item, tree, plans, observe);
  else if (options.flatten)
    outcome = keepSingleLoop(rewriter, item);
  else if (tree.isAffine())
    outcome = perfectAffine(rewriter, item, plans, observe);
  else
    outcome = perfectRaised(rewriter, item, tree, plans, observe);
  directives.settle(outcome.loops, outcome.changed);

  if (!outcome.changed && !outcome.obstacles.empty() && !tree.isAffine() &&
      !flattens) {
    perfectAffineParts(rewriter, item, tree, plans, outcome);
  } else if (outcome.changed && !flattens && hasInnerLoops) {
    // Distribution may have left such a loop alone in a nest.
    others.clear();
    for (Operation *loop : outcome.loops)
      others.append(explainOtherLoops(loop, options));
    if (others.empty() && outcome.obstacles.empty() && !options.profitable)
      explainPartedForks(outcome.loops, options, others);
  }
  others.append(outcome.obstacles);
  outcome.obstacles = std::move(others);
  return outcome;
}
