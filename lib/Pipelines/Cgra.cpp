#include "Pipelines/Pipelines.h"

#include "Analysis/Effects.h"
#include "Compatibility.h"
#include "Forms/Branches.h"
#include "Forms/Carry.h"
#include "Model/LoopTree.h"
#include "Pipelines/CgraContract.h"
#include "Pipelines/Driver.h"
#include "Pipelines/MemRefs.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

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

static Value buildExtreme(OpBuilder &builder, Location location,
                          arith::CmpIPredicate wins, Value a, Value b) {
  Value firstWins = create<arith::CmpIOp>(builder, location, wins, a, b);
  return create<arith::SelectOp>(builder, location, firstWins, a, b);
}

/// Builds the result of `op` from operations that a CGRA has, if it is an
/// exclusive or, a minimum or a maximum.
static Value buildSubstitute(OpBuilder &builder, Operation *op) {
  using Predicate = arith::CmpIPredicate;
  Location location = op->getLoc();
  if (auto exclusive = dyn_cast<arith::XOrIOp>(op)) {
    Value a = exclusive.getLhs(), b = exclusive.getRhs();
    if (a.getType().isInteger(1))
      return create<arith::CmpIOp>(builder, location, Predicate::ne, a, b);
    Value either = create<arith::OrIOp>(builder, location, a, b);
    Value both = create<arith::AndIOp>(builder, location, a, b);
    return create<arith::SubIOp>(builder, location, either, both);
  }
  Predicate wins = llvm::TypeSwitch<Operation *, Predicate>(op)
                       .Case<arith::MinSIOp, AffineMinOp>(
                           [](auto) { return Predicate::slt; })
                       .Case<arith::MaxSIOp, AffineMaxOp>(
                           [](auto) { return Predicate::sgt; })
                       .Case([](arith::MinUIOp) { return Predicate::ult; })
                       .Default([](auto) { return Predicate::ugt; });
  AffineMap map = getComputedMap(op);
  if (!map)
    return buildExtreme(builder, location, wins, op->getOperand(0),
                        op->getOperand(1));
  Value best;
  for (AffineExpr result : map.getResults()) {
    Value next = buildIndex(builder, location, result, map.getNumDims(),
                            op->getOperands());
    best = best ? buildExtreme(builder, location, wins, best, next) : next;
  }
  return best;
}

static void replaceUnmappableOps(RewriterBase &rewriter, AffineForOp root) {
  SmallVector<Operation *> unmappable;
  root->walk([&](Operation *op) {
    if (isUnmappable(op))
      unmappable.push_back(op);
  });
  for (Operation *op : unmappable) {
    // What an affine map may use is invariant, and must not become a select.
    if (hoistInvariant(rewriter, op, root) || definesAffineOperand(op))
      continue;
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, buildSubstitute(rewriter, op));
  }
}

static void finishNest(RewriterBase &rewriter, AffineForOp root,
                       const PerfectionOptions &options) {
  SmallVector<AffineForOp> band;
  getPerfectlyNestedLoops(band, root);
  hoistMemRefs(rewriter, root);
  raiseScalarScratch(rewriter, root);
  restartBySelect(rewriter, band, options);
  convertGuards(rewriter, band, options);
  replaceUnmappableOps(rewriter, root);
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
    finishNest(rewriter, root, own);
    isAccepted &= checkCgraContract(root, own) || !own.strict;
  }
  return success(isAccepted);
}
