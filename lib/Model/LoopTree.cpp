#include "Model/LoopTree.h"

#include "Analysis/Counters.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

bool polyperfect::isParallelLoop(Operation *op) {
  return isa<affine::AffineParallelOp, scf::ParallelOp, scf::ForallOp>(op);
}

bool polyperfect::isOfKind(Operation *op, LoopKinds kinds) {
  return isa<AffineForOp>(op) ||
         (kinds == LoopKinds::All &&
          (isa<scf::ForOp>(op) || isParallelLoop(op) || isCountedWhile(op)));
}

Block &polyperfect::getLoopBody(Operation *loop) {
  if (auto own = dyn_cast<scf::WhileOp>(loop))
    if (auto read = readCountedWhile(own);
        auto *counted = std::get_if<CountedWhile>(&read))
      return *counted->body;
  return loop->getRegions().back().front();
}

SmallVector<AffineForOp> polyperfect::findRoots(Operation *op) {
  SmallVector<AffineForOp> roots;
  op->walk<WalkOrder::PreOrder>([&](AffineForOp loop) {
    roots.push_back(loop);
    return WalkResult::skip();
  });
  return roots;
}

static void addOutermostLoops(Operation *op,
                              SmallVectorImpl<Operation *> &loops) {
  if (isLoop(op)) {
    loops.push_back(op);
    return;
  }
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      addOutermostLoops(&child, loops);
}

SmallVector<Operation *> polyperfect::findChildLoops(Operation *op) {
  SmallVector<Operation *> loops;
  for (Region &region : op->getRegions())
    for (Operation &child : region.getOps())
      addOutermostLoops(&child, loops);
  return loops;
}

static bool holdsLevel(Operation *op, const NestRequest &request) {
  auto visit = [&](Operation *inner) {
    if (!isOfKind(inner, request))
      return WalkResult::advance();
    return isDirected(inner, request) ? WalkResult::skip()
                                      : WalkResult::interrupt();
  };
  return op->getNumRegions() > 0 &&
         op->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

/// The next loop of the band, or null if `loop` is a leaf or a fork.
static Operation *findOnlyChild(Operation *loop, const NestRequest &request) {
  if (isPipelined(loop, request))
    return nullptr;
  Operation *only = nullptr;
  for (Operation &op : getLoopBody(loop)) {
    if (!holdsLevel(&op, request))
      continue;
    if (only)
      return nullptr;
    only = &op;
  }
  return only && isOfKind(only, request) && !isSkipped(only) ? only : nullptr;
}

LoopTree::LoopTree(Operation *root, bool isBand, const NestRequest &request) {
  if (!isBand) {
    addTree(root, /*takesScfIf=*/true, request);
    auto blocksPerfection = [&](Operation *inner) {
      return !isExempt(inner, request) && holdsLevel(inner, request);
    };
    if (!request.flatten && llvm::any_of(innerLoops, blocksPerfection) &&
        llvm::any_of(members, llvm::IsaPred<scf::IfOp>)) {
      *this = LoopTree(ArrayRef<AffineForOp>());
      addTree(root, /*takesScfIf=*/false, request);
    }
    return;
  }
  for (Operation *loop = root, *next = nullptr; loop; loop = next) {
    addLevel(loop);
    next = findOnlyChild(loop, request);
    if (!isPipelined(loop, request))
      for (Operation &op : getLoopBody(loop))
        if (&op != next)
          addOutermostLoops(&op, innerLoops);
  }
  leaves.insert(levels.back());
}

LoopTree::LoopTree(ArrayRef<AffineForOp> band) {
  for (AffineForOp loop : band)
    addLevel(loop);
  if (!band.empty())
    leaves.insert(levels.back());
}

LoopTree LoopTree::ofLevels(ArrayRef<Operation *> levels) {
  LoopTree tree((ArrayRef<AffineForOp>()));
  for (Operation *level : levels) {
    tree.addLevel(level);
    tree.leaves.insert(level);
    for (Operation *op = level; op != levels.front();) {
      tree.members.insert(op = op->getParentOp());
      tree.leaves.erase(op);
    }
  }
  return tree;
}

void LoopTree::addLevel(Operation *loop) {
  levels.push_back(loop);
  members.insert(loop);
  if (auto affineLoop = dyn_cast<AffineForOp>(loop))
    loops.push_back(affineLoop);
}

/// Returns whether `op`, a level or a branch, is a member.
bool LoopTree::addTree(Operation *op, bool takesScfIf,
                       const NestRequest &request) {
  bool isLevel = !isa<affine::AffineIfOp, scf::IfOp>(op);
  if (isLevel)
    addLevel(op);
  auto mayBeMember = [&](Operation *child) {
    if (isOfKind(child, request))
      return !isExempt(child, request);
    return isa<affine::AffineIfOp>(child) ||
           (takesScfIf && isa<scf::IfOp>(child));
  };
  bool hasMembers = false;
  if (!isLevel || !isPipelined(op, request))
    for (Region &region : op->getRegions())
      for (Operation &child : region.getOps()) {
        if (child.getNumRegions() == 0)
          continue;
        if (mayBeMember(&child))
          hasMembers |= addTree(&child, takesScfIf, request);
        else
          addOutermostLoops(&child, innerLoops);
      }
  if (isLevel && !hasMembers)
    leaves.insert(op);
  if (hasMembers)
    members.insert(op);
  return isLevel || hasMembers;
}

bool LoopTree::isPerfect() const {
  return members.size() == levels.size() &&
         llvm::all_of(levels, [&](Operation *loop) {
           return isLeaf(loop) || (!isa<scf::WhileOp>(loop) &&
                                   llvm::hasSingleElement(
                                       getLoopBody(loop).without_terminator()));
         });
}
