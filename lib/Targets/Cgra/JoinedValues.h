#ifndef POLYPERFECT_LIB_TARGETS_CGRA_JOINEDVALUES_H
#define POLYPERFECT_LIB_TARGETS_CGRA_JOINEDVALUES_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// If-conversion makes one store of several, and its value is a chain of
/// selects on their guards. This drops the tests that the store's own guard
/// implies, and the selects that change nothing. Returns whether it did; what
/// is now unused stays.
bool simplifyJoinedValues(mlir::RewriterBase &rewriter,
                          llvm::ArrayRef<mlir::affine::AffineForOp> band,
                          const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_JOINEDVALUES_H
