// Closed forms for the `iter_args` that gain an invariant in each iteration.
#ifndef POLYPERFECT_LIB_RAISE_CARRIEDCOUNTERS_H
#define POLYPERFECT_LIB_RAISE_CARRIEDCOUNTERS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// A copy of `value`, which must be invariant in `loop`, before that loop.
mlir::Value hoistInvariant(mlir::OpBuilder &builder, mlir::Value value,
                           mlir::Operation *loop);

/// `start + trips * increment` behind `loop`, in the type of `start`.
mlir::Value buildFinalValue(mlir::OpBuilder &builder, mlir::scf::ForOp loop,
                            mlir::Value start, mlir::Value increment);

/// Takes away the `iter_args` of `loop` that are counters in a subscript, a
/// bound or a test, and computes them from its induction variable. With
/// `dropsDead`, also those that nothing uses. Returns the loop that stands in
/// its place, or null if nothing changed.
mlir::scf::ForOp replaceCarriedCounters(mlir::RewriterBase &rewriter,
                                        mlir::scf::ForOp loop, bool dropsDead);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_CARRIEDCOUNTERS_H
