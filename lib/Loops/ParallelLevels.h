// Parallel loops as levels of a nest.
//
// Each counter of a parallel loop is raised to an `affine.for`, the nest is
// planned as a sequential one, and the loops that come from those are made
// parallel again. The input vouches for two statements that were in the
// parallel loop and still count it together; all other pairs are tested.
#ifndef POLYPERFECT_LIB_LOOPS_PARALLELLEVELS_H
#define POLYPERFECT_LIB_LOOPS_PARALLELLEVELS_H

#include "Model/NestModel.h"
#include "polyhedral/Plan.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

class ParallelLevels {
public:
  /// What no plan can get around, in the parallel levels of the input `tree`.
  static std::optional<Obstacle> findObstacle(const LoopTree &tree);

  /// Tags `raised`, which stands for a counter of the input's loop `original`.
  void add(mlir::affine::AffineForOp raised, mlir::Operation *original,
           unsigned dimension);
  /// Whether `add` has tagged `loop`.
  static bool isRaised(mlir::Operation *loop);
  bool empty() const { return levels.empty(); }
  bool hasReduction() const;

  /// Why a level would not be parallel under `plan`, if one would not.
  std::optional<Obstacle> checkPlan(const NestModel &model,
                                    const poly::Plan &plan,
                                    uint64_t maxOperations) const;

  /// Turns the tagged loops in `scope` into loops of the original kinds.
  std::optional<Obstacle> restore(mlir::RewriterBase &rewriter,
                                  mlir::Operation *scope) const;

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

/// One constant of the type of each result of `loop`.
llvm::SmallVector<mlir::Value> buildStandIns(mlir::OpBuilder &builder,
                                             mlir::Operation *loop);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_LOOPS_PARALLELLEVELS_H
