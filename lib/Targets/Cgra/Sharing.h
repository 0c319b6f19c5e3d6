// All branches of a pipelined body take room in every iteration, so what they
// have in common should be there only once.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_SHARING_H
#define POLYPERFECT_LIB_TARGETS_CGRA_SHARING_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Gives each guarded load and store in `band` the subscripts of another one
/// that names the same cell wherever the guard holds: under `k == j`, `A[j, j]`
/// becomes `A[k, j]`. If-conversion can then merge the two.
void unifySubscripts(mlir::RewriterBase &rewriter, ModelledBand &band);

/// Computes each load, each subscript and each other value of the body of
/// `loop` once. Moves its guarded stores to the end, and joins neighbours
/// that have one condition.
void shareOperations(mlir::RewriterBase &rewriter,
                     mlir::affine::AffineForOp loop, bool distinctArgs);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_SHARING_H
