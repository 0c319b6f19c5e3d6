// Other loops as `affine.for`, so that one model serves them all.
#ifndef POLYPERFECT_LIB_RAISE_RAISE_H
#define POLYPERFECT_LIB_RAISE_RAISE_H

#include "Raise/ParallelLevels.h"

namespace polyperfect {

struct RaisedLoops {
  /// For each `affine.for`, the level of the input that it stands for.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> originals;
  ParallelLevels parallel;
};

/// Turns each level of the nest in `scope`, that of a `Draft`, into
/// `affine.for`s: one for each counter. `input` is the tree that the draft
/// copies.
///
/// A loop whose bounds are not affine counts its offset from the lower bound,
/// up to a limit on its length, and an `scf.if` keeps its body out of the
/// iterations too many. Conditions and subscripts become affine where they can.
/// Throws an `Obstacle`, after which the draft is of no use.
RaisedLoops raiseLoops(mlir::RewriterBase &rewriter, mlir::Operation *scope,
                       const LoopTree &input, const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_RAISE_H
