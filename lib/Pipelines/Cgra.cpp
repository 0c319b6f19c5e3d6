#include "Pipelines/Pipelines.h"

#include "Analysis/Speculation.h"
#include "Build/Branches.h"
#include "Compatibility.h"
#include "Forms/JoinedGuards.h"
#include "Forms/Sharing.h"
#include "Model/LoopTree.h"
#include "Pipelines/CgraContract.h"
#include "Pipelines/Driver.h"
#include "Pipelines/HazardRemoval.h"
#include "Pipelines/MemRefs.h"
#include "Pipelines/MemoryHazards.h"
#include "Pipelines/Predication.h"
#include "Pipelines/Routing.h"
#include "Pipelines/Substitutes.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Marks the loops that `wrapInLoop` adds, and their copies.
static constexpr StringLiteral kWrapper = "polyperfect.wrapper";

/// Puts `branch` in a loop of one iteration. That makes it part of a nest, so
/// perfection turns its condition into a guard.
static void wrapInLoop(RewriterBase &rewriter, Operation *branch) {
  Location location = branch->getLoc();
  rewriter.setInsertionPoint(branch);
  SmallVector<Value> inits;
  for (Type type : branch->getResultTypes())
    inits.push_back(create<ub::PoisonOp>(rewriter, location, type));
  auto loop = create<AffineForOp>(
      rewriter, location, 0, 1, 1, inits,
      [&](OpBuilder &builder, Location, Value, ValueRange) {
        create<AffineYieldOp>(builder, location, branch->getResults());
      });
  loop->setAttr(kWrapper, rewriter.getUnitAttr());
  Operation *yield = loop.getBody()->getTerminator();
  rewriter.moveOpBefore(branch, yield);
  for (auto [inside, outside] :
       llvm::zip(branch->getResults(), loop.getResults()))
    rewriter.replaceAllUsesExcept(inside, outside, yield);
}

void polyperfect::prepareForCgra(FunctionOpInterface function) {
  IRRewriter rewriter(function.getContext());
  for (Operation &op :
       llvm::make_early_inc_range(function.getFunctionBody().getOps()))
    if (isBranch(&op) && !findRoots(&op).empty() && !holdsSkippedLoop(&op))
      wrapInLoop(rewriter, &op);
  for (AffineForOp root : findRoots(function)) {
    if (holdsSkippedLoop(root))
      continue;
    lowerCopiesAndViews(rewriter, root);
    hoistHeapScratch(rewriter, root);
  }
}

/// Makes the last changes to a form of a nest: points 3, 9 and 11.
static void predicateBand(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
                          const PerfectionOptions &options) {
  if (options.guardOp != GuardOp::Affine)
    convertToScfIfs(rewriter, band.back());
  splitEqualSides(rewriter, band.back());
  closeRecurrences(rewriter, band);
  tieToCounter(rewriter, band);
  hoistArithmetic(rewriter, band.front());
  refreshConditions(rewriter, band.back());
  separateInits(rewriter, band);
}

/// Returns whether the nest that takes the place of `root` meets the contract.
static bool finishNest(RewriterBase &rewriter, AffineForOp root,
                       const PerfectionOptions &options) {
  SmallVector<AffineForOp> band;
  getPerfectlyNestedLoops(band, root);
  hoistMemRefs(rewriter, root);
  raiseScalarScratch(rewriter, root);
  bool isPipeline = isOnePipeline(band);
  if (isPipeline && options.guardOp == GuardOp::Select)
    unifySubscripts(rewriter, band, options);
  convertGuards(rewriter, band, options);
  if (isPipeline)
    simplifyJoinedGuards(rewriter, band, options);
  hoistArithmetic(rewriter, root);
  substituteOperations(rewriter, root);
  if (!isPipeline)
    return checkCgraContract(root, options, {});

  hoistGuardedLoads(rewriter, band.back());
  shareOperations(rewriter, band.back(), options.distinctArgs);
  if (simplifyJoinedValues(rewriter, band, options))
    shareOperations(rewriter, band.back(), options.distinctArgs);
  auto finish = [&](ArrayRef<AffineForOp> form) {
    predicateBand(rewriter, form, options);
  };
  if (hasTooManyAccesses(band.back())) {
    finish(band);
    return checkCgraContract(root, options, {});
  }
  bool removes = options.memoryHazards == MemoryHazards::Remove;
  SmallVector<UnorderedPair> unordered =
      removes ? orderAccesses(rewriter, band, options)
              : findUnorderedPairs(band, options);
  sinkGuardedLoads(rewriter, band, options);
  if (removes)
    root = removeMemoryHazards(rewriter, root, options, finish);
  else
    finish(band);
  return checkCgraContract(root, options, unordered);
}

static void removeWrappers(RewriterBase &rewriter,
                           FunctionOpInterface function) {
  for (AffineForOp loop : findRoots(function)) {
    if (!loop->removeAttr(kWrapper))
      continue;
    SmallVector<Value> inits = loop.getInits();
    if (failed(promoteIfSingleIteration(loop)))
      continue;
    for (Value init : llvm::SetVector<Value>(inits.begin(), inits.end()))
      if (auto dummy = init.getDefiningOp<ub::PoisonOp>())
        if (dummy->use_empty())
          rewriter.eraseOp(dummy);
  }
}

LogicalResult polyperfect::finishForCgra(FunctionOpInterface function,
                                         const PerfectionOptions &options) {
  IRRewriter rewriter(function.getContext());
  removeWrappers(rewriter, function);
  bool isAccepted = true;
  for (AffineForOp root : findRoots(function)) {
    if (holdsSkippedLoop(root))
      continue;
    PerfectionOptions own = getOptionsOf(root, options);
    // It would give the back end a kernel without a counter.
    if (isOpTriviallyDead(root) && !mayNotReturn(root))
      removeNest(rewriter, root, own);
    else
      isAccepted &= finishNest(rewriter, root, own) || !own.strict;
  }
  return success(isAccepted);
}
