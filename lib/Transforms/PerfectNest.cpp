#include "Transforms/PerfectNest.h"

#include "Backstop.h"
#include "Emit/Emit.h"
#include "Forms/Forms.h"
#include "polyhedral/Guards/Guards.h"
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

/// Returns the obstacle that leaves the nest as it was, if there is one.
static std::optional<Obstacle>
rewrite(RewriterBase &rewriter, const LoopTree &tree,
        const PerfectionOptions &options, poly::PlanCache &plans,
        ModelObserver observe, NestOutcome &outcome) {
  // A given schedule names the statements that were exported.
  bool promotesCells =
      !poly::hasScheduleText(options) && poly::usesMaySet(options);
  std::variant<NestModel, Obstacle> read =
      buildModel(tree, options.distinctArgs, promotesCells);
  if (auto *obstacle = std::get_if<Obstacle>(&read))
    return std::move(*obstacle);
  const NestModel &model = std::get<NestModel>(read);
  std::shared_ptr<const poly::Plan> plan;
  if (std::optional<std::string> reason =
          runWithBackstop(options.maxOperations,
                          [&] { plan = plans.get(model.scop, options); }))
    return Obstacle{tree.getRoot().getLoc(), std::move(*reason)};
  outcome.plan = plan;
  if (observe)
    observe(model);
  if (const std::optional<poly::Refusal> &refusal = outcome.plan->refusal)
    return Obstacle{model.loops[refusal->source.value_or(0)]->getLoc(),
                    refusal->what()};
  outcome.notes = plan->notes;
  outcome.nests =
      emit(rewriter, model, *outcome.plan, options.bounds != Bounds::Keep);
  outcome.changed = true;
  return std::nullopt;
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
  bool mustChange = !hasForm(tree, options.bounds) ||
                    findUnwantedIterArgs(tree.getLoops(), options);
  if (mustChange || wantsOtherOrder(tree, options))
    if (std::optional<Obstacle> obstacle =
            rewrite(rewriter, tree, options, plans, observe, outcome)) {
      if (mustChange) {
        outcome.obstacles.push_back(std::move(*obstacle));
        return outcome;
      }
      outcome.plan = nullptr;
      outcome.notes = {"nest kept in its original order: " + obstacle->reason};
    }

  for (AffineForOp nest : outcome.nests) {
    if (std::optional<Obstacle> obstacle = checkCarry(nest, options))
      outcome.obstacles.push_back(std::move(*obstacle));
    outcome.changed |= applyGuardOp(rewriter, nest, options);
  }
  return outcome;
}
