// Rewrites after which only loads and stores touch memrefs inside a nest.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_MEMREFS_H
#define POLYPERFECT_LIB_TARGETS_CGRA_MEMREFS_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Turns each `memref.copy` in `root` whose sizes are symbols into loops, and
/// makes loads, stores and `dim`s bypass the subviews and casts in `root`.
void lowerCopiesAndViews(mlir::RewriterBase &rewriter,
                         mlir::affine::AffineForOp root);

/// Moves in front of `root` the total operations on numbers that do not vary in
/// it.
void hoistArithmetic(mlir::RewriterBase &rewriter,
                     mlir::LoopLikeOpInterface root);

/// Moves in front of `root` each `memref.alloc` of a fixed size that does not
/// outlive an iteration. Perfection would carry it, and so hide its uses.
void hoistHeapScratch(mlir::RewriterBase &rewriter,
                      mlir::affine::AffineForOp root);

/// Moves in front of `root` the views and `dim`s that do not vary in it, and
/// the allocations of a fixed size that do not outlive an iteration.
void hoistMemRefs(mlir::RewriterBase &rewriter, mlir::affine::AffineForOp root);

/// Whether an operand or a result of `op` is a memref.
bool touchesMemRef(mlir::Operation *op);

/// Gives rank 1 to the plain scratch of rank 0 that `root` uses.
void raiseScalarScratch(mlir::RewriterBase &rewriter, mlir::Operation *root);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_MEMREFS_H
