#include "Driver/PerfectFunction.h"

#include "Driver/Recorder.h"
#include "Model/Imperfections.h"

#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/PatternMatch.h"

#include "Driver/FunctionScope.h"
#include "Model/HiddenLoops.h"
#include "Validate/Callers.h"
#include <thread>

using namespace mlir;
using namespace polyperfect;

bool FunctionRecord::hasFailed() const {
  return error || (verdict && verdict->answer == Answer::Refuted) ||
         llvm::any_of(diagnostics,
                      [](const Diagnostic &one) {
                        return one.getSeverity() == DiagnosticSeverity::Error;
                      }) ||
         llvm::any_of(nests, [](const NestRecord &nest) {
           return nest.request.strict && !nest.obstacles.empty();
         });
}

namespace {

class Transaction {
public:
  Transaction(FunctionOpInterface function, const Resolver &resolver,
              const Target *target, poly::PlanCache &plans)
      : function(function), resolver(resolver), target(target), plans(plans),
        record{function} {}

  /// An exception must not leave a thread of the pool, which would drop it.
  FunctionRecord run(bool describes) {
    try {
      worklist = collectWorklist(function, resolver);
      if (SmallVector<Obstacle, 0> hidden = explainHiddenLoops(function);
          !hidden.empty())
        record.nests.push_back({{{}, false, std::move(hidden)},
                                function.getLoc(),
                                NestRequest(resolver.options)});
      if (findChildLoops(function).empty())
        return std::move(record);
      bool validates = isAsked(&NestRequest::validate);
      if (target || validates || isAsked(&NestRequest::strict))
        original = cast<FunctionOpInterface>(function->clone());
      explainBrokenPromise();
      prepare();
      perfectNests(describes);
      finish();
      if (validates && record.changed)
        validate();
    } catch (const Obstacle &obstacle) {
      record.error = obstacle;
    } catch (const std::exception &error) {
      record.error = {function.getLoc(), poly::describeInternalError(error)};
    }
    if (record.hasFailed())
      rollBack();
    return std::move(record);
  }

private:
  /// A function may have loops and no nest, so the pass's options count too.
  bool isAsked(bool NestRequest::*flag) const {
    return worklist.empty() ? NestRequest(resolver.options).*flag
                            : llvm::any_of(worklist, [&](const WorkItem &item) {
                                return item.request.*flag;
                              });
  }

  /// Runs `step`, and records the diagnostics that it emits.
  void capture(function_ref<void()> step) {
    std::thread::id own = std::this_thread::get_id();
    ScopedDiagnosticHandler handler(
        function.getContext(), [&](Diagnostic &diagnostic) {
          if (std::this_thread::get_id() != own)
            return failure();
          record.diagnostics.push_back(std::move(diagnostic));
          return success();
        });
    step();
  }

  void explainBrokenPromise() {
    if (resolver.assumptions.isDoubted(function))
      capture([&] { resolver.assumptions.explain(function); });
    std::optional<Location> call = resolver.calls.findOverlappingCall(function);
    if (call && llvm::any_of(worklist, [](const WorkItem &item) {
          return item.request.aliasing == Aliasing::Overruled;
        }))
      capture([&] {
        emitRemark(*call) << "this call may pass overlapping buffers, so "
                             "distinct-args is not taken for '"
                          << function.getName() << "'";
      });
  }

  void prepare() {
    if (!target)
      return;
    capture([&] { target->prepare(function, resolver, plans); });
    worklist = collectWorklist(function, resolver);
  }

  void perfectNests(bool describes) {
    std::optional<FunctionScope> scope;
    if (resolver.options.scope == Scope::Function) {
      scope.emplace(function, resolver);
      worklist = collectWorklist(function, resolver);
      for (WorkItem &item : worklist)
        item.isWrapper = scope->isWrapper(item.loop);
    }
    std::optional<report::Recorder> recorder;
    if (describes && !worklist.empty())
      recorder.emplace(function, worklist, resolver.options.report);
    IRRewriter rewriter(function.getContext(), recorder ? &*recorder : nullptr);
    for (const WorkItem &item : worklist) {
      Location location = item.loop->getLoc();
      Outcome outcome = recorder ? recorder->perfect(rewriter, item, plans)
                                 : perfectNest(rewriter, item, plans);
      record.changed |= outcome.changed;
      record.nests.push_back({std::move(outcome), location, item.request});
    }
    if (scope)
      scope->finish(rewriter, record.changed);
    if (recorder)
      record.reports = recorder->takeNests();
  }

  void finish() {
    if (!target || record.hasFailed())
      return;
    record.changed = true;
    auto numEarlier = std::ptrdiff_t(record.diagnostics.size());
    capture([&] {
      try {
        target->finish(function, resolver);
      } catch (const Obstacle &obstacle) {
        // They speak of a form that goes away.
        record.diagnostics.erase(record.diagnostics.begin() + numEarlier,
                                 record.diagnostics.end());
        for (NestRecord &nest : record.nests)
          nest.warnings.clear();
        (isAsked(&NestRequest::strict) ? emitError(obstacle.location)
                                       : emitWarning(obstacle.location))
            << "function left as it was: " << obstacle.reason;
        rollBack();
      }
    });
  }

  void validate() {
    if (record.hasFailed())
      return;
    ValidationOptions how;
    how.distinctArgs = isAsked(&NestRequest::distinctArgs);
    if (resolver.callers)
      how.callers = resolver.callers->find(function);
    record.verdict = validateFunction(*original, function, how);
  }

  void rollBack() {
    if (original)
      function.getFunctionBody().takeBody(original->getFunctionBody());
    original = nullptr;
    record.changed = false;
    record.isUndone = true;
  }

  FunctionOpInterface function;
  const Resolver &resolver;
  const Target *target;
  poly::PlanCache &plans;
  FunctionRecord record;
  std::vector<WorkItem> worklist;
  OwningOpRef<FunctionOpInterface> original;
};

} // namespace

FunctionRecord polyperfect::perfectFunction(FunctionOpInterface function,
                                            const Resolver &resolver,
                                            const Target *target,
                                            poly::PlanCache &plans,
                                            bool describes) {
  return Transaction(function, resolver, target, plans).run(describes);
}

FunctionRecord
polyperfect::explainLoopsOutsideFunctions(Operation *op,
                                          const Resolver &resolver) try {
  SmallVector<Operation *> loops;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (isLoop(inner))
      loops.push_back(inner);
    return isLoop(inner) || isa<FunctionOpInterface>(inner)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  FunctionRecord record;
  for (Operation *loop : loops) {
    PerfectionOptions options = resolver.options;
    resolver.applyAttributes(loop, options);
    NestRecord nest{{}, loop->getLoc(), NestRequest(options)};
    if (isExempt(loop, nest.request) || hasFinalShape(loop, nest.request))
      continue;
    nest.obstacles.push_back(
        {nest.location, "it is in no function; move it into one"});
    record.nests.push_back(std::move(nest));
  }
  return record;
} catch (const Obstacle &obstacle) {
  return {nullptr, {}, obstacle};
}
