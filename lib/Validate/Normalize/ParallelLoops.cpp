// To run its iterations in order is one of the things that a parallel loop may
// do, which is enough for the original. It is all that the transformed code may
// do if no two iterations conflict, as the proof checks for each marked loop,
// and if each reduction is associative and commutative.
#include "Compatibility.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Marks.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "Validate/Lift/Reductions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Replaces `parallel` by `rank` loops. `enter` makes one of them, and `reduce`
/// adds the terms of an iteration to a carried value.
static void replaceByNest(
    Operation *parallel, unsigned rank, ValueRange inits,
    function_ref<Operation *(OpBuilder &, unsigned, ValueRange)> enter,
    function_ref<Value(OpBuilder &, unsigned, Value)> reduce) {
  OpBuilder builder(parallel);
  Block &body = parallel->getRegion(0).front();
  Operation *outer = nullptr;
  for (unsigned dim = 0; dim < rank; ++dim) {
    Operation *loop = enter(builder, dim, outer ? getCarried(outer) : inits);
    loop->setDiscardableAttrs(parallel->getDiscardableAttrDictionary());
    setMark(loop, Mark::Parallel);
    body.getArgument(dim).replaceAllUsesWith(getCounter(loop));
    if (outer)
      setYield(outer, loop->getResults());
    else
      parallel->replaceAllUsesWith(loop);
    outer = loop;
  }
  moveBody(body, builder);
  SmallVector<Value> results;
  for (auto [position, carried] : llvm::enumerate(getCarried(outer)))
    results.push_back(reduce(builder, position, carried));
  setYield(outer, results);
  parallel->erase();
}

/// `affine.parallel` starts a reduction from the identity. If its only user
/// adds an earlier value in the same way, the reduction may start from that.
static Value takeStart(OpResult result, OperationName combiner) {
  if (!result.hasOneUse())
    return nullptr;
  Operation *user = *result.user_begin(), *loop = result.getOwner();
  if (user->getName() != combiner || !isAssociative(user) ||
      user->getBlock() != loop->getBlock())
    return nullptr;
  Value start = user->getOperand(user->getOperand(0) == result ? 1 : 0);
  if (Operation *source = start.getDefiningOp();
      source && source->getBlock() == loop->getBlock() &&
      !source->isBeforeInBlock(loop))
    return nullptr;
  user->getResult(0).replaceAllUsesWith(result);
  user->erase();
  return start;
}

static bool serialize(affine::AffineParallelOp parallel, Side side,
                      bool fixesOrder) {
  std::optional<std::vector<Reduction>> reductions = getReductions(parallel);
  if (!reductions ||
      !(fixesOrder ||
        llvm::all_of(*reductions, std::mem_fn(&Reduction::isExact))))
    return false;
  OpBuilder builder(parallel);
  Location location = parallel.getLoc();
  SmallVector<Value> inits;
  for (auto [result, reduction] :
       llvm::zip(parallel->getResults(), *reductions)) {
    Value start = takeStart(result, reduction.getCombiner()->getName());
    inits.push_back(
        start ? start : builder.clone(*reduction.getIdentity())->getResult(0));
  }
  auto enter = [&](OpBuilder &inner, unsigned dim, ValueRange carried) {
    return enterLoop(
        inner, location, parallel.getLowerBoundMap(dim),
        parallel.getLowerBoundsOperands(), parallel.getUpperBoundMap(dim),
        parallel.getUpperBoundsOperands(), parallel.getSteps()[dim], carried);
  };
  // All bounds are computed, and may overflow, even if an outer loop is empty.
  if (side == Side::After)
    for (unsigned dim = 1; dim < parallel.getNumDims(); ++dim) {
      OpBuilder aside(parallel);
      enter(aside, dim, {});
    }
  replaceByNest(parallel, parallel.getNumDims(), inits, enter,
                [&](OpBuilder &inner, unsigned position, Value carried) {
                  Operation *combiner = (*reductions)[position].getCombiner();
                  IRMapping mapping;
                  mapping.map(combiner->getOperand(0), carried);
                  mapping.map(combiner->getOperand(1),
                              parallel.getBody()->back().getOperand(position));
                  return inner.clone(*combiner, mapping)->getResult(0);
                });
  return true;
}

static void replaceByScfNest(Operation *parallel, ValueRange lower,
                             ValueRange upper, ValueRange steps,
                             ValueRange inits) {
  Operation &end = parallel->getRegion(0).front().back();
  replaceByNest(
      parallel, lower.size(), inits,
      [&](OpBuilder &builder, unsigned dim, ValueRange carried) -> Operation * {
        return enterScfLoop(builder, parallel->getLoc(), lower[dim], upper[dim],
                            steps[dim], carried);
      },
      [&](OpBuilder &builder, unsigned position, Value carried) {
        Block &combiner = end.getRegion(position).front();
        combiner.getArgument(0).replaceAllUsesWith(carried);
        combiner.getArgument(1).replaceAllUsesWith(end.getOperand(position));
        moveBody(combiner, builder);
        return combiner.back().getOperand(0);
      });
}

static bool serialize(scf::ParallelOp parallel, bool fixesOrder) {
  if (!fixesOrder &&
      !llvm::all_of(parallel.getBody()->back().getRegions(), isExactReduction))
    return false;
  replaceByScfNest(parallel, parallel.getLowerBound(), parallel.getUpperBound(),
                   parallel.getStep(), parallel.getInitVals());
  return true;
}

static bool serialize(scf::ForallOp parallel) {
  if (parallel.getNumResults() != 0)
    return false;
  OpBuilder builder(parallel);
  SmallVector<Value> lower = parallel.getLowerBound(builder),
                     upper = parallel.getUpperBound(builder),
                     steps = parallel.getStep(builder);
  replaceByScfNest(parallel, lower, upper, steps, {});
  return true;
}

bool validate::serializeLoops(Operation *function, Side side, bool fixesOrder) {
  bool hasChanged = false;
  for (Operation *op : collectOps(function, isParallelLoop)) {
    if (op->getRegion(0).getNumArguments() == 0)
      continue;
    if (auto parallel = dyn_cast<affine::AffineParallelOp>(op))
      hasChanged |= serialize(parallel, side, fixesOrder);
    else if (auto parallel = dyn_cast<scf::ParallelOp>(op))
      hasChanged |= serialize(parallel, fixesOrder);
    else
      hasChanged |= serialize(cast<scf::ForallOp>(op));
  }
  return hasChanged;
}
