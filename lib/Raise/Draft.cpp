#include "Raise/Draft.h"

#include "Analysis/Effects.h"
#include "Analysis/Symbols.h"
#include "Compatibility.h"
#include "Model/LocalBuffers.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;

Draft::Draft(RewriterBase &rewriter, Operation *nest, bool isScoped)
    : rewriter(rewriter), nest(nest), isScoped(isScoped) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(nest);
  if (!isScoped) {
    scope = rewriter.clone(*nest);
    return;
  }
  scope = createDraftScope(rewriter, nest->getLoc(), nest->getResultTypes());
  rewriter.createBlock(&scope->getRegion(0));
  create<scf::YieldOp>(rewriter, nest->getLoc(),
                       rewriter.clone(*nest)->getResults());
}

Draft::~Draft() {
  if (scope)
    rewriter.eraseOp(scope);
}

SmallVector<Operation *> Draft::getLoops() const {
  return isScoped ? findChildLoops(scope) : SmallVector{scope};
}

SmallVector<Operation *> Draft::commit() {
  SmallVector<Operation *> loops = getLoops();
  if (!isScoped) {
    rewriter.replaceOp(nest, std::exchange(scope, nullptr));
    return loops;
  }
  scope->walk([](scf::IfOp branch) { branch->removeAttr(kBoundGuard); });
  Block &block = scope->getRegion(0).front();
  Operation *outermost = scope;
  while (isSequentialControl(outermost->getParentOp()))
    outermost = outermost->getParentOp();
  SmallVector<Operation *> total;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    // In a loop, a new cell would make the stack grow. A larger buffer stood in
    // that loop already, and must not run where the input's did not.
    auto cell = dyn_cast<memref::AllocaOp>(op);
    double bytes = 0;
    if (cell && cell->getNumOperands() == 0 && fitsOnStack(cell, scope, bytes))
      rewriter.moveOpBefore(&op, outermost);
    else if (isSafeToSpeculate(&op))
      total.push_back(&op);
  }
  SmallVector<Value> results = block.getTerminator()->getOperands();
  rewriter.eraseOp(block.getTerminator());
  rewriter.inlineBlockBefore(&block, scope);
  rewriter.eraseOp(std::exchange(scope, nullptr));
  rewriter.replaceOp(nest, results);
  for (Operation *op : total)
    if (op->use_empty())
      rewriter.eraseOp(op);
  return loops;
}
