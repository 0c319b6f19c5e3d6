// Rewrites of the `iter_args` of a perfect band.
#ifndef POLYPERFECT_LIB_FORMS_CARRY_H
#define POLYPERFECT_LIB_FORMS_CARRY_H

#include "Forms/Forms.h"

namespace polyperfect {

/// Moves into memory the `iter_args` that `options.carry` does not allow in
/// the band at `root`: all of them, or none if there is an obstacle.
FormsResult carryInMemory(mlir::RewriterBase &rewriter,
                          mlir::affine::AffineForOp root,
                          const PerfectionOptions &options);

/// Makes the `iter_args` of the innermost loop independent of their initial
/// operands, which become `ub.poison`: an `arith.select` takes the initial
/// value on the first iteration. With `guard-op=select`, a value that a guard
/// sets before it is read needs none, since that guard will become one.
void restartBySelect(mlir::RewriterBase &rewriter,
                     llvm::ArrayRef<mlir::affine::AffineForOp> band,
                     const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_CARRY_H
