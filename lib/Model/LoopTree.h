#ifndef POLYPERFECT_LIB_MODEL_LOOPTREE_H
#define POLYPERFECT_LIB_MODEL_LOOPTREE_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace polyperfect {

inline bool isSkipped(mlir::Operation *loop) {
  return loop->getDiscardableAttr("polyperfect.skip") != nullptr;
}

/// The members of one nest: its loops, and each `affine.if` or `scf.if` between
/// two of them. All other operations are statements, whatever they hold.
///
/// The loops under an `scf.if` that is a member run even where it is false. So
/// it is none if some other statement keeps the nest from becoming perfect.
class LoopTree {
public:
  /// With `isBand`, the nest ends at the first fork.
  LoopTree(mlir::affine::AffineForOp root, bool isBand);

  mlir::affine::AffineForOp getRoot() const { return loops.front(); }
  /// In the order of the text.
  llvm::ArrayRef<mlir::affine::AffineForOp> getLoops() const { return loops; }
  bool isMember(mlir::Operation *op) const { return members.contains(op); }
  bool isLeaf(mlir::affine::AffineForOp loop) const {
    return leaves.contains(loop);
  }
  /// Whether `value` is defined in the nest, at any depth.
  bool defines(mlir::Value value) const {
    return getRoot()->isAncestor(value.getParentRegion()->getParentOp());
  }
  bool isPerfect() const;
  /// The outermost loops in the statements, which are nests of their own.
  llvm::SmallVector<mlir::affine::AffineForOp> findInnerRoots() const;

private:
  bool addTree(mlir::Operation *op, bool takesScfIf);

  llvm::SmallVector<mlir::affine::AffineForOp> loops;
  llvm::SmallPtrSet<mlir::Operation *, 8> members, leaves;
};

/// The outermost loops in `op`, or `op` itself if it is one.
llvm::SmallVector<mlir::affine::AffineForOp> findRoots(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_LOOPTREE_H
