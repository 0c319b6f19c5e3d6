#ifndef POLYPERFECT_LIB_TARGETS_CGRA_HOSTACCESSES_H
#define POLYPERFECT_LIB_TARGETS_CGRA_HOSTACCESSES_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Takes accesses out of the innermost `loop`, for the host to make once around
/// each launch:
///
/// - the load of one cell that the loop does not write;
/// - the first load of a cell that an iteration leaves to a later one, which
///   `iter_args` then carry with no branch on their cycle;
/// - the last store of such a cell, if no other access touches it.
///
/// They run only if the loop does. The loops around it must still be affine,
/// since their bounds tell the cells apart. Returns the loop in its place, or
/// null if nothing changed.
mlir::affine::AffineForOp moveAccessesToHost(mlir::RewriterBase &rewriter,
                                             mlir::affine::AffineForOp loop,
                                             const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_HOSTACCESSES_H
