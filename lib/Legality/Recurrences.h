// The `iter_args` of a band, as variables.
#ifndef POLYPERFECT_LIB_LEGALITY_RECURRENCES_H
#define POLYPERFECT_LIB_LEGALITY_RECURRENCES_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// A chain of `iter_args`, one on each loop from `top` down. Each but the last
/// is only passed to the next, whose result its loop yields.
struct Recurrence {
  using LoopChain = llvm::MutableArrayRef<mlir::affine::AffineForOp>;

  unsigned top;
  /// The position of the argument on each of its loops.
  llvm::SmallVector<unsigned> positions;

  unsigned getBottom() const { return top + positions.size() - 1; }
  mlir::Value getInit(LoopChain band) const {
    return band[top].getInits()[positions.front()];
  }
  mlir::Value getResult(LoopChain band) const {
    return band[top].getResult(positions.front());
  }
  mlir::Value getArgument(LoopChain band) const {
    return band[getBottom()].getRegionIterArgs()[positions.back()];
  }
  mlir::Value getNext(LoopChain band) const {
    return band[getBottom()].getYieldedValues()[positions.back()];
  }
};

/// The recurrences of `band`, outermost first.
llvm::SmallVector<Recurrence> findRecurrences(Recurrence::LoopChain band);

/// Replaces `loop` by one that has only the `iter_args` in `kept`, which its
/// yield must already match. The others and their results must be unused.
mlir::affine::AffineForOp keepIterArgs(mlir::RewriterBase &rewriter,
                                       mlir::affine::AffineForOp loop,
                                       llvm::ArrayRef<unsigned> kept);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_LEGALITY_RECURRENCES_H
