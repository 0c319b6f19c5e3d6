#ifndef POLYPERFECT_LIB_MODEL_LOOPTREE_H
#define POLYPERFECT_LIB_MODEL_LOOPTREE_H

#include "Model/LoopDirectives.h"
#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace polyperfect {

/// Whether `op` is a loop of any dialect.
inline bool isLoop(mlir::Operation *op) {
  return op->getNumRegions() > 0 && mlir::isa<mlir::LoopLikeOpInterface>(op);
}

/// Whether `op` is an `affine.parallel`, an `scf.parallel` or an `scf.forall`.
bool isParallelLoop(mlir::Operation *op);

/// Whether `kinds` includes the operation `op`.
bool isOfKind(mlir::Operation *op, LoopKinds kinds);

/// Whether `op` can be a level under `request`. A flat loop is sequential, so
/// `flatten` takes no parallel one.
inline bool isOfKind(mlir::Operation *op, const NestRequest &request) {
  return isOfKind(op, request.loops) &&
         !(request.flatten && isParallelLoop(op));
}

/// Whether `loop` is an `scf.for` whose bounds are unsigned.
inline bool comparesUnsigned(mlir::Operation *loop) {
  return loop->hasAttr("unsignedCmp");
}

/// A loop whose bounds are not affine is raised to one that runs up to a limit,
/// with an `scf.if` that skips the extra iterations. This marks that `scf.if`
/// in a draft, and is true if most iterations may be extra ones.
inline constexpr llvm::StringLiteral kBoundGuard = "polyperfect.bound_guard";

inline bool isSkipped(mlir::Operation *loop) {
  return loop->getDiscardableAttr("polyperfect.skip") != nullptr;
}

/// Whether `loop` is a statement because of a directive. The nests inside it
/// are still perfected.
inline bool isDirected(mlir::Operation *loop, const NestRequest &request) {
  return !loop->getRawDictionaryAttrs().empty() &&
         (isUnrolled(loop, request) || isDataflow(loop));
}

/// Whether the user wants `loop` to be a statement.
inline bool isExempt(mlir::Operation *loop, const NestRequest &request) {
  return isSkipped(loop) || isDirected(loop, request);
}

/// The members of one nest: its levels, which are loops, and each `affine.if`
/// or `scf.if` between two of them. All other operations are statements,
/// whatever they hold. A pipelined loop is a leaf.
///
/// The loops under an `scf.if` that is a member run even where it is false. So
/// it is none if some other statement keeps the nest from becoming perfect.
class LoopTree {
public:
  /// With `isBand`, the nest ends at the first fork. `request` gives the kinds
  /// of loops that are levels, and the names of the directives.
  LoopTree(mlir::Operation *root, bool isBand, const NestRequest &request);
  /// The nest that `request` asks to perfect.
  LoopTree(mlir::Operation *root, const NestRequest &request)
      : LoopTree(root, request.siblings == Siblings::Keep, request) {}
  /// Just the perfectly nested loops of `band`, whatever their attributes.
  explicit LoopTree(llvm::ArrayRef<mlir::affine::AffineForOp> band);

  /// The tree of `levels`, which are in the order of the text.
  static LoopTree ofLevels(llvm::ArrayRef<mlir::Operation *> levels);

  /// In the order of the text.
  llvm::ArrayRef<mlir::Operation *> getLevels() const { return levels; }
  /// Whether every level is an `affine.for`. Only such a tree has a model.
  bool isAffine() const { return loops.size() == levels.size(); }
  /// The levels of an affine tree.
  llvm::ArrayRef<mlir::affine::AffineForOp> getLoops() const { return loops; }
  mlir::affine::AffineForOp getRoot() const { return loops.front(); }

  bool isMember(mlir::Operation *op) const { return members.contains(op); }
  bool isLeaf(mlir::Operation *loop) const { return leaves.contains(loop); }
  /// Whether `value` is defined in the nest, at any depth.
  bool defines(mlir::Value value) const {
    return levels.front()->isAncestor(value.getParentRegion()->getParentOp());
  }
  bool isPerfect() const;
  /// The outermost loops of any kind in the statements, except in those of a
  /// pipelined loop.
  llvm::ArrayRef<mlir::Operation *> getInnerLoops() const { return innerLoops; }

private:
  void addLevel(mlir::Operation *loop);
  bool addTree(mlir::Operation *op, bool takesScfIf,
               const NestRequest &request);

  llvm::SmallVector<mlir::Operation *> levels, innerLoops;
  llvm::SmallVector<mlir::affine::AffineForOp> loops;
  llvm::SmallPtrSet<mlir::Operation *, 8> members, leaves;
};

/// The outermost `affine.for`s in `op`, or `op` itself if it is one.
llvm::SmallVector<mlir::affine::AffineForOp> findRoots(mlir::Operation *op);

/// The outermost loops of any kind in the regions of `op`.
llvm::SmallVector<mlir::Operation *> findChildLoops(mlir::Operation *op);

/// The block that `loop` runs in each iteration.
mlir::Block &getLoopBody(mlir::Operation *loop);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_LOOPTREE_H
