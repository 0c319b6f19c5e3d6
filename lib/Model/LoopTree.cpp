#include "Model/LoopTree.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

SmallVector<AffineForOp> polyperfect::findRoots(Operation *op) {
  SmallVector<AffineForOp> roots;
  op->walk<WalkOrder::PreOrder>([&](AffineForOp loop) {
    roots.push_back(loop);
    return WalkResult::skip();
  });
  return roots;
}

/// The next loop of the band, or null if `loop` is a leaf or a fork.
static AffineForOp findOnlyChild(AffineForOp loop) {
  Operation *only = nullptr;
  for (Operation &op : *loop.getBody()) {
    if (op.getNumRegions() == 0 || findRoots(&op).empty())
      continue;
    if (only)
      return nullptr;
    only = &op;
  }
  return only && !isSkipped(only) ? dyn_cast<AffineForOp>(only) : nullptr;
}

LoopTree::LoopTree(AffineForOp root, bool isBand) {
  if (!isBand) {
    addTree(root, /*takesScfIf=*/true);
    if (llvm::any_of(members, llvm::IsaPred<scf::IfOp>) &&
        !llvm::all_of(findInnerRoots(), isSkipped)) {
      loops.clear();
      members.clear();
      leaves.clear();
      addTree(root, /*takesScfIf=*/false);
    }
    return;
  }
  for (AffineForOp loop = root; loop; loop = findOnlyChild(loop)) {
    loops.push_back(loop);
    members.insert(loop);
  }
  leaves.insert(loops.back());
}

/// Returns whether `op` is a member.
bool LoopTree::addTree(Operation *op, bool takesScfIf) {
  auto loop = dyn_cast<AffineForOp>(op);
  if (loop)
    loops.push_back(loop);
  bool hasMembers = false;
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      if (isa<AffineForOp>(child) ? !isSkipped(&child)
                                  : isa<affine::AffineIfOp>(child) ||
                                        (takesScfIf && isa<scf::IfOp>(child)))
        hasMembers |= addTree(&child, takesScfIf);
  if (loop && !hasMembers)
    leaves.insert(op);
  if (loop || hasMembers)
    members.insert(op);
  return loop || hasMembers;
}

bool LoopTree::isPerfect() const {
  return members.size() == loops.size() &&
         llvm::all_of(loops, [&](AffineForOp loop) {
           return isLeaf(loop) ||
                  llvm::hasSingleElement(loop.getBody()->without_terminator());
         });
}

SmallVector<AffineForOp> LoopTree::findInnerRoots() const {
  SmallVector<AffineForOp> roots;
  getRoot()->walk<WalkOrder::PreOrder>([&](AffineForOp loop) {
    if (isMember(loop))
      return WalkResult::advance();
    roots.push_back(loop);
    return WalkResult::skip();
  });
  return roots;
}
