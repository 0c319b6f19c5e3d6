#include "Pipelines/Driver.h"

#include "Backstop.h"
#include "Build/Branches.h"
#include "Forms/Select.h"
#include "Model/LoopTree.h"
#include "Transforms/Diagnostics.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static LogicalResult validateOutput(FunctionOpInterface before,
                                    FunctionOpInterface after,
                                    const PerfectionOptions &options) {
  ValidationOptions how;
  how.distinctArgs = options.distinctArgs;
  FunctionRecord record;
  record.function = after;
  record.verdict = validateFunction(before, after, how);
  diagnose(record);
  return failure(record.hasFailed());
}

/// The rewrites of a pipeline ask isl as they go. If one is cut short, by an
/// internal error or by the time limit, the function gets its old body back.
static LogicalResult
finishOrRestore(FunctionOpInterface function, FunctionOpInterface original,
                const PerfectionOptions &options,
                function_ref<LogicalResult(FunctionOpInterface)> finish) {
  uint64_t budget = llvm::SaturatingMultiply<uint64_t>(
      options.maxOperations, std::max<size_t>(findRoots(function).size(), 1));
  LogicalResult result = success();
  std::optional<std::string> reason =
      runWithBackstop(budget, [&] { result = finish(function); });
  if (!reason)
    return result;
  OwningOpRef<FunctionOpInterface> copy(
      cast<FunctionOpInterface>(original->clone()));
  function.getFunctionBody().takeBody(copy->getFunctionBody());
  (options.strict ? emitError(function.getLoc())
                  : emitWarning(function.getLoc()))
      << "function left as it was: " << *reason;
  return failure(options.strict);
}

LogicalResult polyperfect::runPipeline(
    Operation *op, const PerfectionOptions &options, PassState &state,
    function_ref<void(FunctionOpInterface)> prepare,
    function_ref<LogicalResult(FunctionOpInterface)> finish) {
  SmallVector<FunctionOpInterface> functions;
  SmallVector<OwningOpRef<FunctionOpInterface>> originals;
  op->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (findRoots(function).empty())
      return WalkResult::skip();
    functions.push_back(function);
    originals.emplace_back(cast<FunctionOpInterface>(function->clone()));
    if (prepare)
      prepare(function);
    return WalkResult::skip();
  });

  PerfectionOptions perfection = options;
  perfection.guardOp = GuardOp::Affine;
  // The final output is validated below, but a report needs its own verdicts.
  perfection.validate &= !options.report.empty();
  bool hasChanged = false;
  bool isPerfected =
      succeeded(perfectModule(op, perfection, state, hasChanged));
  bool isDone = isPerfected;
  for (auto [function, original] : llvm::zip(functions, originals))
    isDone &=
        isPerfected &&
        succeeded(finishOrRestore(function, *original, options, finish)) &&
        (!options.validate ||
         succeeded(validateOutput(original.get(), function, options)));
  if (!isDone)
    for (auto [function, original] : llvm::zip(functions, originals))
      function.getFunctionBody().takeBody(original->getFunctionBody());
  return success(isDone);
}

void polyperfect::convertGuards(RewriterBase &rewriter,
                                ArrayRef<AffineForOp> band,
                                const PerfectionOptions &options) {
  if (options.guardOp == GuardOp::Scf)
    convertToScfIfs(rewriter, band.back());
  else if (options.guardOp == GuardOp::Select)
    convertToSelects(rewriter, band, options, GuardedStores::Branch);
}

PerfectionOptions polyperfect::getOptionsOf(AffineForOp root,
                                            const PerfectionOptions &options) {
  auto collected = collectWorklist(root, options);
  auto *worklist = std::get_if<std::vector<WorkItem>>(&collected);
  // An unrolled loop is no item.
  return worklist && !worklist->empty() ? worklist->back().options : options;
}

void polyperfect::removeNest(RewriterBase &rewriter, Operation *root,
                             const PerfectionOptions &options) {
  root->walk([&](Operation *op) {
    if (Attribute name = op->getDiscardableAttr(options.nameAttribute))
      emitRemark(op->getLoc())
          << "loop " << name << " removed: its nest has no effect";
  });
  rewriter.eraseOp(root);
}

bool polyperfect::holdsSkippedLoop(Operation *op) {
  return op
      ->walk([](AffineForOp loop) {
        return isSkipped(loop) ? WalkResult::interrupt()
                               : WalkResult::advance();
      })
      .wasInterrupted();
}
