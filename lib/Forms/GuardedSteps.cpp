#include "Forms/GuardedSteps.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Compatibility.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace polyperfect;

bool polyperfect::canBeYielded(Operation *op) {
  return !definesAffineOperand(op) &&
         llvm::all_of(op->getResultTypes(), isPlainData);
}

/// Returns the steps from `first` to the last one on the same path that needs a
/// guard, with nothing between them that must stay outside.
static SmallVector<Operation *>
takeStretch(Operation *first, const DenseMap<Operation *, Step> &steps) {
  SmallVector<Operation *> stretch;
  size_t length = 0;
  const Path *path = steps.lookup(first).path;
  for (Operation *op = first;
       op == first || (steps.lookup(op).path == path && canBeYielded(op));
       op = op->getNextNode()) {
    stretch.push_back(op);
    if (steps.lookup(op).needsGuard)
      length = stretch.size();
  }
  stretch.truncate(length);
  return stretch;
}

static SmallVector<Value> findEscaping(ArrayRef<Operation *> stretch) {
  Operation *last = stretch.back();
  SmallVector<Value> escaping;
  for (Operation *op : stretch)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return last->isBeforeInBlock(
                last->getBlock()->findAncestorOpInBlock(*user));
          }))
        escaping.push_back(result);
  return escaping;
}

static void fillSide(RewriterBase &rewriter, Region &side,
                     ArrayRef<Operation *> ops, ValueRange yielded) {
  rewriter.createBlock(&side);
  auto yield = create<scf::YieldOp>(rewriter, side.getLoc(), yielded);
  for (Operation *op : ops)
    rewriter.moveOpBefore(op, yield);
}

void polyperfect::wrapGuardedSteps(RewriterBase &rewriter, Operation *root,
                                   Block &body,
                                   const DenseMap<Operation *, Step> &steps) {
  // A parallel loop around it must stay perfect too.
  while (isa<LoopLikeOpInterface>(root->getParentOp()) &&
         llvm::hasSingleElement(root->getBlock()->without_terminator()))
    root = root->getParentOp();
  DenseMap<Type, Value> poisons;
  scf::IfOp branch;
  // The path that the `else` of `branch` would take, if it has none yet.
  const Path *freeSide = nullptr;
  for (Operation *op = &body.front(); op; op = op->getNextNode()) {
    Step step = steps.lookup(op);
    if (!step.needsGuard)
      continue;
    SmallVector<Operation *> stretch = takeStretch(op, steps);
    SmallVector<Value> escaping = findEscaping(stretch);
    if (std::exchange(freeSide, nullptr) == step.path &&
        branch == op->getPrevNode() && escaping.empty()) {
      fillSide(rewriter, branch.getElseRegion(), stretch, {});
      op = branch;
      continue;
    }

    Location location = op->getLoc();
    rewriter.setInsertionPoint(op);
    op = branch =
        create<scf::IfOp>(rewriter, location, ValueRange(escaping).getTypes(),
                          step.path->isTaken, false, false);
    fillSide(rewriter, branch.getThenRegion(), stretch, escaping);
    SmallVector<Value> dummies;
    rewriter.setInsertionPoint(root);
    for (auto [inside, outside] : llvm::zip(escaping, branch.getResults())) {
      rewriter.replaceUsesWithIf(inside, outside, [&](OpOperand &use) {
        return !branch->isAncestor(use.getOwner());
      });
      Value &poison = poisons[inside.getType()];
      if (!poison)
        poison = create<ub::PoisonOp>(rewriter, location, inside.getType());
      dummies.push_back(poison);
    }
    if (!dummies.empty())
      fillSide(rewriter, branch.getElseRegion(), {}, dummies);
    else if (!step.path->parent)
      freeSide = step.path->otherSide;
  }
}
