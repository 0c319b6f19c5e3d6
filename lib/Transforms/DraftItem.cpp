#include "Transforms/DraftItem.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

WorkItem polyperfect::makeItemFor(const Draft &draft, WorkItem item) {
  item.loop = item.root = cast<AffineForOp>(draft.getLoops().front());
  // All other loops in it are statements by now.
  item.options.loops = LoopKinds::Affine;
  return item;
}

ItemOutcome polyperfect::leaveAsItWas(const WorkItem &item,
                                      std::optional<Obstacle> obstacle) {
  ItemOutcome outcome;
  outcome.loops = {item.loop};
  if (item.root)
    outcome.nests = {item.root};
  if (obstacle)
    outcome.obstacles.push_back(std::move(*obstacle));
  return outcome;
}

void polyperfect::commitDraft(Draft &draft, ItemOutcome &outcome) {
  outcome.loops = draft.commit();
  outcome.changed = true;
  outcome.nests.clear();
  for (Operation *loop : outcome.loops)
    if (auto nest = dyn_cast<AffineForOp>(loop))
      outcome.nests.push_back(nest);
}
