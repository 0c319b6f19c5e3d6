#ifndef POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H
#define POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Where one of `loads` reads what an iteration shortly before it in the last
/// loop of `band` has stored, as in `y[i] += ...` or `A[j] = f(A[j - 2])`,
/// hands the value on through new `iter_args`. The load stays, under an
/// `affine.if`, if some iterations have no such value. The first of a row is
/// one, so it does not matter whether `iter_args` restart.
///
/// That is done to a copy of the band, which stands before it. Returns its
/// loops, or none if there is no such load.
llvm::SmallVector<mlir::affine::AffineForOp>
forwardStores(mlir::RewriterBase &rewriter, BandModel &band,
              const llvm::SmallPtrSetImpl<mlir::Operation *> &loads);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H
