#include "polyperfect/Perfection.h"

#include "Transforms/Diagnostics.h"
#include "Transforms/PerfectModule.h"

using namespace mlir;
using namespace polyperfect;

FailureOr<PerfectionResult>
polyperfect::perfectLoopNest(RewriterBase &rewriter, affine::AffineForOp root,
                             const PerfectionOptions &options) {
  if (std::optional<std::string> conflict = findConflict(options))
    return emitError(root.getLoc(), *conflict);
  auto collected = collectWorklist(root, options);
  if (auto *error = std::get_if<Obstacle>(&collected))
    return emitError(error->location, error->reason);
  const std::vector<WorkItem> &worklist =
      std::get<std::vector<WorkItem>>(collected);
  for (const WorkItem &item : worklist)
    if (item.options.validate || !item.options.report.empty())
      return emitError(item.loop->getLoc(),
                       "options 'validate' and 'report' need a whole function");

  PerfectionResult result;
  poly::PlanCache plans;
  for (const WorkItem &item : worklist) {
    Location location = item.loop->getLoc();
    ItemOutcome outcome = perfectItem(rewriter, item, plans);
    dumpSchedules(outcome, location, item.options);
    result.nests = outcome.nests;
    result.obstacles.append(outcome.obstacles);
    result.changed |= outcome.changed;
  }
  return result;
}

LogicalResult polyperfect::perfectLoopNests(Operation *op,
                                            const PerfectionOptions &options) {
  poly::PlanCache plans;
  bool hasChanged = false;
  return perfectModule(op, options, plans, hasChanged);
}
