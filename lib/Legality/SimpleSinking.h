// Simple sinking, the textbook way to perfect a band. The bounds stay, and all
// code between the loops moves into the innermost one: a prologue's stores
// under `iv == lb`, an epilogue's under `iv == ub - step`, the rest unguarded.
#ifndef POLYPERFECT_LIB_LEGALITY_SIMPLESINKING_H
#define POLYPERFECT_LIB_LEGALITY_SIMPLESINKING_H

#include "polyperfect/Perfection.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect::legality {

/// A maximal chain of loops in which each but the last has one child loop.
using LoopChain = llvm::SmallVector<mlir::affine::AffineForOp>;

/// The bands of two or more loops in `op`, in the order of the text. Of each
/// imperfect loop that is none of their outer loops, `forks` gets the reason.
llvm::SmallVector<LoopChain> findBands(mlir::Operation *op,
                                       llvm::SmallVectorImpl<Obstacle> &forks);

enum class Position : int8_t { Prologue = -1, Body = 0, Epilogue = 1 };

/// An operation that stands directly in the loop at `level`.
struct Statement {
  mlir::Operation *op;
  unsigned level;
  Position position;
  /// Whether it has an effect other than reading and allocating.
  bool writes;

  /// What has results cannot be put under a guard, whatever it does.
  bool getsGuard() const {
    return position != Position::Body && writes && op->getNumResults() == 0;
  }
};

/// The statements of `band`, in the order of the text.
llvm::SmallVector<Statement> findStatements(const LoopChain &band);

/// Turns the `iter_args` of `band` into cells, so that setting one is a store,
/// and returns those that are dead after the band. Fails, changing nothing, if
/// no memref can hold one.
std::optional<llvm::SmallVector<mlir::Value>> demoteIterArgs(LoopChain &band);

/// Sinks `band`, which has no `iter_args`. Fails if a bound cannot be computed
/// without the statements.
mlir::LogicalResult sinkSimply(const LoopChain &band);

} // namespace polyperfect::legality

#endif // POLYPERFECT_LIB_LEGALITY_SIMPLESINKING_H
