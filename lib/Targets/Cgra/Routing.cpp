#include "Targets/Cgra/Routing.h"

#include "Build/Branches.h"
#include "Forms/BandModel.h"
#include "Targets/Cgra/Predication.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static bool writesNothing(Operation *op) {
  return llvm::none_of(collectEffects(op), std::mem_fn(&Effect::writes)) &&
         !mayNotReturn(op);
}

void polyperfect::hoistGuardedLoads(RewriterBase &rewriter, AffineForOp loop) {
  // Before the first write, only values order the operations.
  SmallVector<Operation *> reads;
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (!writesNothing(&op))
      break;
    reads.push_back(&op);
  }
  DenseSet<Operation *> early;
  for (Operation *op : llvm::reverse(reads))
    if (isBranch(op) || early.contains(op)) {
      early.insert(op);
      op->walk([&](Operation *inner) {
        for (Value operand : inner->getOperands())
          if (Operation *source = operand.getDefiningOp())
            early.insert(source);
      });
    }
  Operation *firstLate = nullptr;
  for (Operation *op : reads)
    if (!early.contains(op))
      firstLate = firstLate ? firstLate : op;
    else if (firstLate)
      rewriter.moveOpBefore(op, firstLate);
}

/// Whether `op` is a branch that if-conversion left around some loads.
static bool guardsLoads(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  return branch && branch.getNumResults() > 0 && writesNothing(op) &&
         llvm::hasSingleElement(*branch.elseBlock()) &&
         llvm::all_of(branch.elseYield().getOperands(), [](Value value) {
           return value.getDefiningOp<ub::PoisonOp>();
         });
}

/// Whether no write between `op` and `target` may change what `op` loads.
static bool readsTheSameAt(Operation *op, Operation *target, BandModel &model) {
  for (const Effect &effect : collectEffects(op))
    for (const BandAccess *load : model.getAccessesOf(effect.op))
      for (const BandAccess &other : model.getAccesses()) {
        Operation *top = op->getBlock()->findAncestorOpInBlock(*other.op);
        if (other.writes && op->isBeforeInBlock(top) &&
            top->isBeforeInBlock(target) &&
            (!other.isElement || model.compare(other, *load) != Overlap::Never))
          return false;
      }
  return true;
}

/// The operations before `target` that can move into it, last first.
static SmallVector<Operation *> findPrivateProducers(scf::IfOp target,
                                                     BandModel &model) {
  llvm::SetVector<Operation *> producers;
  auto isInside = [&](Operation *user) {
    return target->isProperAncestor(user) ||
           producers.contains(target->getBlock()->findAncestorOpInBlock(*user));
  };
  for (Operation *op = target->getPrevNode(); op; op = op->getPrevNode()) {
    bool isMovable = guardsLoads(op)
                         ? op->getOperand(0) == target.getCondition()
                         : isSafeToSpeculate(op) || asElementAccess(op);
    if (isMovable && !op->use_empty() &&
        llvm::all_of(op->getUsers(), isInside) &&
        readsTheSameAt(op, target, model))
      producers.insert(op);
  }
  return llvm::to_vector(producers);
}

void polyperfect::sinkGuardedLoads(RewriterBase &rewriter, ModelledBand &band) {
  AffineForOp loop = band.loops.back();
  if (llvm::none_of(llvm::make_pointer_range(*loop.getBody()), guardsLoads))
    return;
  auto listTargets = [&] {
    return llvm::to_vector(
        llvm::make_filter_range(loop.getOps<scf::IfOp>(), [](scf::IfOp branch) {
          return branch.getNumResults() == 0;
        }));
  };
  bool isSplit = false, isShared = false;
  for (scf::IfOp branch : listTargets()) {
    isSplit |= !branch.getElseRegion().empty();
    splitSides(rewriter, branch);
  }
  DominanceInfo dominance(loop);
  eliminateCommonSubExpressions(rewriter, dominance, loop, &isShared);
  if (isSplit || isShared)
    band.invalidate();

  BandModel &model = band.getModel();
  bool hasMoved = false;
  for (scf::IfOp target : listTargets()) {
    SmallVector<Operation *> producers = findPrivateProducers(target, model);
    if (llvm::none_of(producers, guardsLoads))
      continue;
    hasMoved = true;
    for (Operation *op : producers) {
      Operation *front = &target.thenBlock()->front();
      if (auto branch = dyn_cast<scf::IfOp>(op))
        inlineSide(rewriter, branch.thenBlock(), front);
      else
        rewriter.moveOpBefore(op, front);
    }
  }
  if (hasMoved)
    band.invalidate();
}
