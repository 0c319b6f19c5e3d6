// The code around the kernels, in the form that the back end leaves alone.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_HOSTCODE_H
#define POLYPERFECT_LIB_TARGETS_CGRA_HOSTCODE_H

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// The loops in `op` that are in no kernel, from the outside in.
llvm::SmallVector<mlir::Operation *> listHostLoops(mlir::Operation *op);

/// Makes those in `scope`, that of a `Draft`, `scf.for`s: the back end would
/// take an `affine.for` for the array's. It also merges equal blocks in the
/// whole module, and fails if they differ in an index, so this leaves it none.
/// Throws an `Obstacle`.
void lowerHostCode(mlir::RewriterBase &rewriter, mlir::Operation *scope);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_HOSTCODE_H
