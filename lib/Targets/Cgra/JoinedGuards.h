#ifndef POLYPERFECT_LIB_TARGETS_CGRA_JOINEDGUARDS_H
#define POLYPERFECT_LIB_TARGETS_CGRA_JOINEDGUARDS_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// If-conversion guards a store that stands for several by the disjunction of
/// their guards. Where that union is convex, as `j == k or j > k` is, this
/// tests its own constraints instead; where it is all of `band`, nothing.
void simplifyJoinedGuards(mlir::RewriterBase &rewriter,
                          llvm::ArrayRef<mlir::affine::AffineForOp> band,
                          const NestRequest &request);

/// The value of such a store is a chain of selects on the same guards. This
/// drops the tests that the store's own guard implies, and the selects that
/// change nothing. Returns whether it did; what is now unused stays.
bool simplifyJoinedValues(mlir::RewriterBase &rewriter,
                          llvm::ArrayRef<mlir::affine::AffineForOp> band,
                          const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_JOINEDGUARDS_H
