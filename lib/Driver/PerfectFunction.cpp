#include "Driver/PerfectFunction.h"

#include "Build/Kernels.h"
#include "Driver/FunctionScope.h"
#include "Driver/Profitable.h"
#include "Driver/Recorder.h"
#include "Model/HiddenLoops.h"
#include "Model/Imperfections.h"
#include "Validate/AssumedSizes.h"
#include "Validate/Callers.h"
#include "polyhedral/Isl/IslContext.h"

#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Threading.h"

#include <deque>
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

  void rewrite(bool describes) {
    attempt([&] {
      worklist = collectWorklist(function, resolver);
      if (SmallVector<Obstacle, 0> hidden = explainHiddenLoops(function);
          !hidden.empty())
        record.nests.push_back({{{}, false, std::move(hidden)},
                                function.getLoc(),
                                NestRequest(resolver.options)});
      if (findChildLoops(function).empty())
        return;
      validates = isAsked(&NestRequest::validate);
      if (target || validates || isAsked(&NestRequest::strict))
        original = cast<FunctionOpInterface>(function->clone());
      explainBrokenPromise();
      prepare();
      perfectNests(describes);
      finish();
    });
    if (record.hasFailed())
      rollBack();
  }

  void publish(SymbolTableCollection &tables) {
    if (target)
      kernels = findPendingKernels(function);
    if (!kernels.empty())
      publishKernels(function, tables.getSymbolTable(function->getParentOp()));
  }

  void validate() {
    if (!validates || !record.changed)
      return;
    attempt([&] { record.verdict = compare(); });
  }

  FunctionRecord close(SymbolTableCollection &tables) {
    if (record.hasFailed()) {
      rollBack();
      for (FunctionOpInterface kernel : kernels)
        tables.getSymbolTable(function->getParentOp()).erase(kernel);
    }
    return std::move(record);
  }

private:
  /// An exception must not leave a thread of the pool, which would drop it.
  void attempt(function_ref<void()> step) {
    try {
      step();
    } catch (const Obstacle &obstacle) {
      record.error = obstacle;
    } catch (const std::exception &error) {
      record.error = {function.getLoc(), poly::describeInternalError(error)};
    }
  }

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

  /// A search that keeps forks takes a joint tree only where that beats its
  /// nests, each in its own best form. They are otherwise nests like any other.
  void joinNests(std::optional<FunctionScope> &scope) {
    IRRewriter rewriter(function.getContext());
    auto estimate = [&](const WorkItem &item) {
      return estimateNest(rewriter, LoopTree(item.loop, item.request),
                          item.request, plans);
    };
    DenseMap<Operation *, double> gains;
    for (const WorkItem &item : worklist)
      if (worklist.size() > 1 && item.request.keepsForks && !item.isSkipped &&
          isOfKind(item.loop, item.request))
        gains[item.loop] = estimate(item).getGain();
    scope.emplace(function, resolver);
    // Where costs decide, one tree was only a choice.
    if (NestRequest asked = resolver.resolve(function, resolver.options);
        !asked.profitable && !asked.keepsForks)
      capture([&] {
        for (const Obstacle &barrier : scope->barriers)
          emitRemark(barrier.location, barrier.reason);
      });
    for (const WorkItem &item : collectWorklist(function, resolver)) {
      if (!item.request.keepsForks || !scope->isWrapper(item.loop))
        continue;
      SmallVector<Operation *> nests = findChildLoops(item.loop);
      poly::Estimates joint =
          nests.size() > 1 ? estimate(item) : poly::Estimates();
      double gain = joint.getGain();
      for (Operation *nest : nests)
        gain -= gains.lookup(nest);
      if (!joint.after ||
          gain <= joint.after->cycles * item.request.machine.getLeastGain())
        scope->dissolve(rewriter, item.loop);
    }
    worklist = collectWorklist(function, resolver);
    for (WorkItem &item : worklist)
      item.isWrapper = scope->isWrapper(item.loop);
  }

  void perfectNests(bool describes) {
    std::optional<FunctionScope> scope;
    if (resolver.options.scope == Scope::Function)
      joinNests(scope);
    std::optional<report::Recorder> recorder;
    if (describes && !worklist.empty())
      recorder.emplace(function, worklist, resolver.options.report);
    IRRewriter rewriter(function.getContext(), recorder ? &*recorder : nullptr);
    auto divide = [&](const WorkItem &item) {
      return target ? target->divide(rewriter, item, resolver, plans)
                    : Division();
    };
    for (const WorkItem &item : worklist) {
      Location location = item.loop->getLoc();
      Outcome outcome =
          recorder ? recorder->perfect(rewriter, item, plans, divide)
                   : perfectNest(rewriter, item, plans, nullptr, divide);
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

  Verdict compare() const {
    ValidationOptions how;
    how.distinctArgs = isAsked(&NestRequest::distinctArgs);
    if (resolver.callers)
      how.callers = resolver.callers->find(function);
    // No function changes in this phase of a pass on the module.
    how.followCalls = resolver.callers != nullptr;
    if (resolver.provedSizes)
      resolver.provedSizes->applyTo(function, how);
    return validateFunction(*original, function, how);
  }

  void rollBack() {
    if (original) {
      function.getFunctionBody().takeBody(original->getFunctionBody());
      if (!kernels.empty())
        function->setDiscardableAttrs(
            (*original)->getDiscardableAttrDictionary());
    }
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
  bool validates = false;
  OwningOpRef<FunctionOpInterface> original;
  /// Those that it has added to the module.
  SmallVector<FunctionOpInterface> kernels;
};

} // namespace

std::vector<FunctionRecord>
polyperfect::perfectFunctions(ArrayRef<FunctionOpInterface> functions,
                              const Resolver &resolver, const Target *target,
                              poly::PlanCache &plans, bool describes) {
  std::deque<Transaction> transactions;
  for (FunctionOpInterface function : functions)
    transactions.emplace_back(function, resolver, target, plans);
  MLIRContext *context = functions.front()->getContext();
  parallelForEach(context, transactions,
                  [&](Transaction &one) { one.rewrite(describes); });
  SymbolTableCollection tables;
  for (Transaction &one : transactions)
    one.publish(tables);
  parallelForEach(context, transactions, std::mem_fn(&Transaction::validate));
  std::vector<FunctionRecord> records;
  records.reserve(functions.size());
  for (Transaction &one : transactions)
    records.push_back(one.close(tables));
  return records;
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
