#include "Emit/OwnCells.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace polyperfect;

void polyperfect::separateCells(RewriterBase &rewriter, const NestModel &model,
                                ArrayRef<affine::AffineForOp> nests) {
  Operation *root = model.loops.front();
  auto isInNests = [&](OpOperand &use) {
    return llvm::any_of(nests, [&](Operation *nest) {
      return nest->isAncestor(use.getOwner());
    });
  };
  auto isInOtherLoop = [&](OpOperand &use) {
    Operation *loop = use.getOwner()->getParentOfType<LoopLikeOpInterface>();
    return loop && !loop->isAncestor(root) && !root->isAncestor(loop) &&
           !isInNests(use);
  };
  OpBuilder::InsertionGuard guard(rewriter);
  for (auto [storage, cell] : llvm::enumerate(model.storageValues)) {
    if (!model.scop.isPrivate(storage) ||
        model.scop.storages[storage].isRegister)
      continue;
    Operation *allocation = cell.getDefiningOp();
    if (!isa_and_present<memref::AllocaOp, memref::AllocOp>(allocation) ||
        root->isAncestor(allocation) ||
        llvm::none_of(cell.getUses(), isInNests) ||
        llvm::none_of(cell.getUses(), isInOtherLoop))
      continue;
    IRMapping copies;
    SmallVector<Operation *> lifetime{allocation};
    llvm::copy_if(cell.getUsers(), std::back_inserter(lifetime),
                  llvm::IsaPred<memref::DeallocOp>);
    for (Operation *op : lifetime) {
      rewriter.setInsertionPointAfter(op);
      rewriter.clone(*op, copies);
    }
    rewriter.replaceUsesWithIf(cell, copies.lookup(cell), isInNests);
  }
}
