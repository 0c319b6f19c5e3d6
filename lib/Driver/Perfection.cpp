// The functions of the public headers.
#include "polyperfect/Perfection.h"

#include "Driver/Diagnostics.h"
#include "Driver/Session.h"

using namespace mlir;
using namespace polyperfect;

/// Calls `use` with a resolver for the loop `root`, and emits its obstacle.
template <typename Result>
static FailureOr<Result>
withResolver(Operation *root, const PerfectionOptions &options,
             function_ref<FailureOr<Result>(Resolver &)> use) try {
  if (std::optional<std::string> conflict = findConflict(options))
    return emitError(root->getLoc(), *conflict);
  if (!isLoop(root))
    return emitError(root->getLoc(), "expected a loop");
  Operation *function = root->getParentOfType<FunctionOpInterface>();
  Resolver resolver(function ? function : root, options);
  if (failed(resolver.assumptions.check()))
    return failure();
  resolver.assumptions.explain(function);
  if (failed(readTarget(options, {}, root->getLoc(), resolver.described)))
    return failure();
  return use(resolver);
} catch (const Obstacle &obstacle) {
  return emitError(obstacle.location, obstacle.reason);
}

static FailureOr<PerfectionResult>
perfectFrom(RewriterBase &rewriter, Operation *root, const Resolver &resolver) {
  const PerfectionOptions &options = resolver.options;
  std::vector<WorkItem> worklist = collectWorklist(root, resolver);
  for (const WorkItem &item : worklist)
    if (item.request.validate || !options.report.empty())
      throw Obstacle{item.loop->getLoc(),
                     "options 'validate' and 'report' need a whole function"};
  if (!options.exportGuards.empty() || poly::isAnswerFile(options.guards))
    throw Obstacle{root->getLoc(), "a file of guards needs a whole function"};
  if (options.scope == Scope::Function)
    throw Obstacle{root->getLoc(), "scope=function needs a whole function"};
  if (hasScheduleFile(options))
    throw Obstacle{root->getLoc(),
                   "a file for option 'schedule' needs a whole function"};

  PerfectionResult result;
  result.loops = {root};
  poly::PlanCache plans;
  for (const WorkItem &item : worklist) {
    Location location = item.loop->getLoc();
    NestRecord nest{perfectNest(rewriter, item, plans), location, item.request};
    emitNotes(nest);
    if (item.loop == root)
      result.loops.assign(nest.loops.begin(), nest.loops.end());
    result.obstacles.append(nest.obstacles);
    result.changed |= nest.changed;
  }
  for (Operation *loop : result.loops)
    if (auto nest = dyn_cast<affine::AffineForOp>(loop))
      result.nests.push_back(nest);
  return result;
}

FailureOr<PerfectionResult>
polyperfect::perfectLoopNest(RewriterBase &rewriter, Operation *root,
                             const PerfectionOptions &options) {
  return withResolver<PerfectionResult>(root, options, [&](Resolver &resolver) {
    return perfectFrom(rewriter, root, resolver);
  });
}

/// The request for the nest at `root` as a scop, which has no other loops than
/// `affine.for`.
static NestRequest resolveScop(Operation *root, Resolver &resolver) {
  resolver.options.loops = LoopKinds::Affine;
  std::vector<WorkItem> worklist = collectWorklist(root, resolver);
  if (worklist.empty() || worklist.back().loop != root ||
      worklist.back().isSkipped)
    throw Obstacle{root->getLoc(),
                   "this loop is skipped or unrolled, so it is no scop"};
  return worklist.back().request;
}

FailureOr<ScopDescription>
polyperfect::getScop(affine::AffineForOp root,
                     const PerfectionOptions &options) {
  return withResolver<ScopDescription>(root, options, [&](Resolver &resolver) {
    auto scop = describeScop(root, resolveScop(root, resolver));
    if (auto *obstacle = std::get_if<Obstacle>(&scop))
      throw Obstacle{obstacle->location,
                     "the nest is no scop: " + obstacle->reason};
    return std::get<ScopDescription>(std::move(scop));
  });
}

FailureOr<PerfectionResult>
polyperfect::applySchedule(RewriterBase &rewriter, affine::AffineForOp root,
                           StringRef schedule,
                           const PerfectionOptions &options) {
  PerfectionOptions original = options;
  original.schedule = "original";
  return withResolver<PerfectionResult>(
      root, original, [&](Resolver &resolver) -> FailureOr<PerfectionResult> {
        GivenSchedule given{"the schedule", {}, std::nullopt};
        given.text.schedule = schedule.str();
        ScheduleAnswer answer =
            checkSchedule(root, resolveScop(root, resolver), given);
        if (answer == ScheduleAnswer::Rejected)
          return failure();
        if (answer == ScheduleAnswer::Legal ||
            options.siblings == Siblings::Keep)
          resolver.schedules[root] = given.text.schedule;
        return perfectFrom(rewriter, root, resolver);
      });
}

LogicalResult polyperfect::perfectLoopNests(Operation *op,
                                            const PerfectionOptions &options) {
  Session session(options);
  bool hasChanged = false;
  return success(succeeded(session.open(op->getContext())) &&
                 succeeded(session.run(op, /*isWhole=*/true, hasChanged)));
}
