// The operations that a CGRA has, and exact substitutes for some others.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_SUBSTITUTES_H
#define POLYPERFECT_LIB_TARGETS_CGRA_SUBSTITUTES_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Whether the back end can lower `op`, which touches no memref.
bool hasCgraLowering(mlir::Operation *op);

/// Whether `op` is an exclusive or, or an integer minimum or maximum.
bool isXorOrExtremum(mlir::Operation *op);

/// Replaces each operation in `root` that has no lowering by some that have
/// one, if they give the same bits. Floating-point operations have no such
/// substitutes: even `-0.0 - x` may differ from `negf` in the sign of a NaN.
void substituteOperations(mlir::RewriterBase &rewriter,
                          mlir::affine::AffineForOp root);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_SUBSTITUTES_H
