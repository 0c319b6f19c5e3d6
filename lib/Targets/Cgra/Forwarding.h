#ifndef POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H
#define POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Where one of `loads` reads what an iteration shortly before it in the last
/// loop of `band` has stored, as in `y[i] += ...` or `A[j] = f(A[j - 2])`,
/// hands the value on through new `iter_args`. The load stays, under an
/// `affine.if`, if some iterations have no such value. The first of a row is
/// one, so it does not matter whether `iter_args` restart.
///
/// Returns whether there was such a load. The last loop of `band` is then a new
/// operation.
bool forwardStores(mlir::RewriterBase &rewriter,
                   llvm::MutableArrayRef<mlir::affine::AffineForOp> band,
                   const llvm::SmallPtrSetImpl<mlir::Operation *> &loads,
                   const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H
