// The second half of if-conversion: guards for what cannot run unguarded.
#ifndef POLYPERFECT_LIB_FORMS_GUARDEDSTEPS_H
#define POLYPERFECT_LIB_FORMS_GUARDEDSTEPS_H

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// The iterations that take one side of a branch. A null path is all of them.
struct Path {
  const Path *parent;
  /// An `i1` that is defined in every iteration.
  mlir::Value isTaken;
  const Path *otherSide = nullptr;
};

/// An operation of a flattened body. Its results matter only on its path.
struct Step {
  const Path *path;
  bool needsGuard;
};

/// Whether the results of `op` can pass out of an `scf.if` and serve as before.
bool canBeYielded(mlir::Operation *op);

/// Wraps each stretch of `body` that must not run off its path in an `scf.if`,
/// whose other side yields poison. That is built in front of `root`.
void wrapGuardedSteps(mlir::RewriterBase &rewriter, mlir::Operation *root,
                      mlir::Block &body,
                      const llvm::DenseMap<mlir::Operation *, Step> &steps);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_GUARDEDSTEPS_H
