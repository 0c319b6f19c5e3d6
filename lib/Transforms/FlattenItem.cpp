#include "Transforms/FlattenItem.h"

#include "Flatten/Flatten.h"
#include "Loops/Raise.h"
#include "Transforms/DraftItem.h"
#include "polyhedral/Stages/Reschedule.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace polyperfect;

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
  std::optional<Draft> draft(std::in_place, rewriter, item.loop);
  ItemOutcome outcome;
  std::string stages;
  if (asksForNewOrder(options)) {
    ItemOutcome ordered =
        reorderDraft(rewriter, *draft, item, tree, plans, observe);
    outcome.notes = std::move(ordered.notes);
    if (ordered.changed) {
      stages = " (" + llvm::join(ordered.plan->stages, ", ") + ")";
    } else if (ordered.obstacles.empty() || !poly::hasScheduleText(options)) {
      for (const Obstacle &obstacle : ordered.obstacles)
        outcome.notes.push_back("nest kept in its original order: " +
                                obstacle.reason);
      draft.emplace(rewriter, item.loop);
    } else {
      return leaveAsItWas(item, ordered.obstacles.front());
    }
  }
  if (std::optional<Obstacle> obstacle =
          flattenLoops(rewriter, draft->getScope(), options))
    return leaveAsItWas(item, obstacle);
  commitDraft(*draft, outcome);
  size_t count = outcome.loops.size();
  outcome.summary = "made " + std::to_string(count) +
                    (count == 1 ? " flat loop" : " flat loops") + stages;
  return outcome;
}
