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
  auto collected = collectJobs(root, options);
  if (auto *error = std::get_if<Obstacle>(&collected))
    return emitError(error->location, error->reason);
  const std::vector<Job> &jobs = std::get<std::vector<Job>>(collected);
  for (const Job &job : jobs)
    if (job.options.validate || !job.options.report.empty())
      return emitError(job.root->getLoc(),
                       "options 'validate' and 'report' need a whole function");

  PerfectionResult result;
  poly::PlanCache plans;
  for (const Job &job : jobs) {
    Location location = job.root->getLoc();
    NestOutcome outcome = perfectNest(rewriter, job, plans);
    dumpSchedules(outcome, location, job.options);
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
