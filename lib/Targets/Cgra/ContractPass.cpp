#include "Targets/Cgra/ContractPass.h"

#include "Build/Kernels.h"
#include "Driver/ScopNames.h"
#include "Model/LoopTree.h"
#include "Targets/Cgra/Contract.h"
#include "Targets/Cgra/MemoryHazards.h"
#include "polyperfect/Passes.h"

#include "mlir/Dialect/Affine/LoopUtils.h"

namespace polyperfect {
#define GEN_PASS_DEF_CHECKCGRACONTRACT
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The outermost loops in `op` that are neither on the array nor launch a
/// kernel. A loop around an `affine.for` is reported with that nest.
static SmallVector<Operation *> findUnmappedLoops(Operation *op) {
  SmallVector<Operation *> loops;
  for (Operation *loop : findChildLoops(op))
    if (isHostLoop(loop))
      loops.append(findUnmappedLoops(loop));
    else if (findRoots(loop).empty() && !holdsSkippedLoop(loop) &&
             !isOpTriviallyDead(loop))
      loops.push_back(loop);
  return loops;
}

void polyperfect::forEachCgraNest(FunctionOpInterface function,
                                  const Resolver &resolver,
                                  function_ref<void(ModelledBand &)> visit) {
  for (Operation *loop : findUnmappedLoops(function))
    (resolveNest(loop, resolver).strict ? emitError(loop->getLoc())
                                        : emitWarning(loop->getLoc()))
        << "CGRA contract, point 1: this '" << loop->getName()
        << "' is no affine.for, so the other points are not checked";
  for (AffineForOp root : findRoots(function)) {
    if (holdsSkippedLoop(root))
      continue;
    NestRequest request = resolveNest(root, resolver);
    finishWithinBudget(root, request, [&] {
      ModelledBand band({}, request);
      getPerfectlyNestedLoops(band.loops, root);
      visit(band);
    });
  }
}

namespace {

struct ContractPass : polyperfect::impl::CheckCgraContractBase<ContractPass> {
  using CheckCgraContractBase::CheckCgraContractBase;

  void runOnOperation() override {
    PerfectForCgraOptions options;
    options.distinctArgs = distinctArgs;
    options.assume = assume;
    options.maxOperations = maxOperations;
    options.operationsPerCycle = operationsPerCycle;
    options.strict = strict;
    markAllAnalysesPreserved();
    try {
      if (std::optional<std::string> conflict = findConflict(options))
        throw Obstacle{getOperation()->getLoc(), *conflict};
      Resolver resolver(getOperation(), options);
      if (failed(resolver.assumptions.check()))
        return signalPassFailure();
      resolver.consumer = {poly::Consumer::Kind::Cgra, MemoryHazards::Remove};
      for (FunctionOpInterface function : findFunctions(getOperation()))
        check(function, resolver);
    } catch (const Obstacle &obstacle) {
      emitError(obstacle.location, obstacle.reason);
      signalPassFailure();
    }
  }

  void check(FunctionOpInterface function, const Resolver &resolver) {
    if (strict && !findUnmappedLoops(function).empty())
      signalPassFailure();
    forEachCgraNest(function, resolver, [&](ModelledBand &band) {
      SmallVector<UnorderedPair> unordered;
      if (isOnePipeline(band.loops) && !hasTooManyAccesses(band.loops.back()))
        unordered = findUnorderedPairs(band);
      if (!checkCgraContract(band, unordered) && band.request.strict)
        signalPassFailure();
    });
  }
};

} // namespace
