// Each counter of a parallel loop is raised to an `affine.for`. The planner
// keeps those loops parallel, and the loops that come from them get their kind
// again.
#ifndef POLYPERFECT_LIB_RAISE_PARALLELLEVELS_H
#define POLYPERFECT_LIB_RAISE_PARALLELLEVELS_H

#include "Model/NestModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

class ParallelLevels {
public:
  /// Throws an `Obstacle` that no plan can get around, if the parallel levels
  /// of the input `tree` have one.
  static void check(const LoopTree &tree);

  /// Tags `raised`, which stands for a counter of the input's loop `original`.
  void add(mlir::affine::AffineForOp raised, mlir::Operation *original,
           unsigned dimension);
  /// Whether `add` has tagged `loop`.
  static bool isRaised(mlir::Operation *loop);
  bool empty() const { return levels.empty(); }

  /// Tells the planner which loops of `model` are parallel. Throws an
  /// `Obstacle`.
  void describe(NestModel &model) const;

  /// Turns the tagged loops in `scope` into loops of the original kinds. Throws
  /// an `Obstacle`.
  void restore(mlir::RewriterBase &rewriter, mlir::Operation *scope) const;

private:
  struct Level {
    mlir::StringAttr tag;
    mlir::Operation *original;
    unsigned dimension;
  };

  const Level *find(mlir::Operation *loop) const;
  llvm::SmallVector<mlir::affine::AffineForOp>
  findGroup(mlir::affine::AffineForOp first) const;

  llvm::SmallVector<Level, 0> levels;
};

/// One value of the type of each result of `loop`.
llvm::SmallVector<mlir::Value> buildStandIns(mlir::OpBuilder &builder,
                                             mlir::Operation *loop);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_PARALLELLEVELS_H
