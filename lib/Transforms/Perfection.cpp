#include "polyperfect/Perfection.h"

#include "Transforms/Diagnostics.h"
#include "Transforms/PassState.h"
#include "Transforms/PerfectModule.h"
#include "polyhedral/Guards/Strategies.h"

using namespace mlir;
using namespace polyperfect;

static FailureOr<PerfectionResult>
perfectInOrder(RewriterBase &rewriter, affine::AffineForOp root,
               const PerfectionOptions &options,
               const ImportedSchedules &schedules) {
  auto collected = collectWorklist(root, options);
  if (auto *error = std::get_if<Obstacle>(&collected))
    return emitError(error->location, error->reason);
  auto &worklist = std::get<std::vector<WorkItem>>(collected);
  schedules.bind(worklist);
  for (const WorkItem &item : worklist)
    if (item.options.validate || !item.options.report.empty())
      return emitError(item.loop->getLoc(),
                       "options 'validate' and 'report' need a whole function");
  if (!options.exportGuards.empty() || poly::isAnswerFile(options.guards))
    return emitError(root.getLoc(), "a file of guards needs a whole function");

  PerfectionResult result;
  poly::PlanCache plans;
  for (const WorkItem &item : worklist) {
    Location location = item.loop->getLoc();
    ItemOutcome outcome = perfectItem(rewriter, item, plans);
    dumpSchedules(outcome, location, item.options);
    emitNotes(outcome, location);
    result.nests = outcome.nests;
    result.obstacles.append(outcome.obstacles);
    result.changed |= outcome.changed;
  }
  return result;
}

static LogicalResult checkOptions(Operation *op,
                                  const PerfectionOptions &options) {
  if (std::optional<std::string> conflict = findConflict(options))
    return emitError(op->getLoc(), *conflict);
  return success();
}

FailureOr<PerfectionResult>
polyperfect::perfectLoopNest(RewriterBase &rewriter, affine::AffineForOp root,
                             const PerfectionOptions &options) {
  if (failed(checkOptions(root, options)))
    return failure();
  if (hasScheduleFile(options))
    return emitError(root.getLoc(),
                     "a file for option 'schedule' needs a whole function");
  return perfectInOrder(rewriter, root, options, ImportedSchedules());
}

/// The options of the nest at `root`, with its attributes applied.
static FailureOr<PerfectionOptions>
getNestOptions(affine::AffineForOp root, const PerfectionOptions &options) {
  if (failed(checkOptions(root, options)))
    return failure();
  auto collected = collectWorklist(root, options);
  if (auto *error = std::get_if<Obstacle>(&collected))
    return emitError(error->location, error->reason);
  const auto &worklist = std::get<std::vector<WorkItem>>(collected);
  if (worklist.empty() || worklist.back().root != root ||
      worklist.back().isSkipped)
    return emitError(root.getLoc(),
                     "this loop is skipped or unrolled, so it is no scop");
  return worklist.back().options;
}

FailureOr<ScopDescription>
polyperfect::getScop(affine::AffineForOp root,
                     const PerfectionOptions &options) {
  FailureOr<PerfectionOptions> own = getNestOptions(root, options);
  if (failed(own))
    return failure();
  auto scop = describeScop(root, *own);
  if (auto *obstacle = std::get_if<Obstacle>(&scop))
    return emitError(obstacle->location, "the nest is no scop: ")
           << obstacle->reason;
  return std::get<ScopDescription>(std::move(scop));
}

FailureOr<PerfectionResult>
polyperfect::applySchedule(RewriterBase &rewriter, affine::AffineForOp root,
                           StringRef schedule,
                           const PerfectionOptions &options) {
  PerfectionOptions original = options;
  original.schedule = "original";
  FailureOr<PerfectionOptions> own = getNestOptions(root, original);
  if (failed(own))
    return failure();
  GivenSchedule given{"the schedule", {}, std::nullopt};
  given.text.schedule = schedule.str();
  ScheduleAnswer answer =
      checkSchedule(root, *own, given, /*tellsLegalSizes=*/false);
  if (answer == ScheduleAnswer::Rejected)
    return failure();
  ImportedSchedules schedules;
  if (answer == ScheduleAnswer::Legal)
    schedules.texts[root] = schedule.str();
  return perfectInOrder(rewriter, root, original, schedules);
}

LogicalResult polyperfect::perfectLoopNests(Operation *op,
                                            const PerfectionOptions &options) {
  PassState state;
  if (failed(checkOptions(op, options)) ||
      failed(state.open(options, op->getContext())))
    return failure();
  bool hasChanged = false;
  return perfectModule(op, options, state, hasChanged);
}
