// Dependences through memory within one iteration. The mapper keeps the order
// of two accesses only if one needs a result of the other.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_ACCESSORDER_H
#define POLYPERFECT_LIB_TARGETS_CGRA_ACCESSORDER_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// The places of an access, and of a later store that may overwrite its cell.
struct UnorderedPair {
  mlir::Location first, store;
};

/// The pairs in the body of `band` whose order matters, though no value leads
/// from the first to the store.
llvm::SmallVector<UnorderedPair>
findUnorderedPairs(llvm::ArrayRef<mlir::affine::AffineForOp> band,
                   const NestRequest &request);

/// Makes the store of each such pair wait for the load before it, or makes the
/// store before it write the same value where they meet. Returns the pairs for
/// which neither can be done.
llvm::SmallVector<UnorderedPair>
orderAccesses(mlir::RewriterBase &rewriter,
              llvm::ArrayRef<mlir::affine::AffineForOp> band,
              const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_ACCESSORDER_H
