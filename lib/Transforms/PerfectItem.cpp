#include "Transforms/PerfectItem.h"

#include "Loops/Imperfections.h"

using namespace mlir;
using namespace polyperfect;

ItemOutcome polyperfect::perfectItem(RewriterBase &rewriter,
                                     const WorkItem &item,
                                     poly::PlanCache &plans,
                                     ModelObserver observe) {
  ItemOutcome outcome;
  outcome.loops = {item.loop};
  if (item.root) {
    outcome = {perfectNest(rewriter, item, plans, observe)};
    outcome.loops.assign(outcome.nests.begin(), outcome.nests.end());
  }
  if (item.isPlain || item.isSkipped)
    return outcome;
  SmallVector<Obstacle, 0> obstacles;
  for (Operation *loop : outcome.loops)
    obstacles.append(explainOtherLoops(loop, item.options));
  outcome.obstacles.insert(outcome.obstacles.begin(), obstacles.begin(),
                           obstacles.end());
  return outcome;
}
