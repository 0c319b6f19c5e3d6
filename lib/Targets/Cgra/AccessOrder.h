// Dependences through memory within one iteration. The mapper keeps the order
// of two accesses only if one needs a result of the other.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_ACCESSORDER_H
#define POLYPERFECT_LIB_TARGETS_CGRA_ACCESSORDER_H

#include "Forms/BandModel.h"

namespace polyperfect {

/// The places of an access, and of a later store that may overwrite its cell.
struct UnorderedPair {
  mlir::Location first, store;
  /// Whether both are stores, and selects may give them the same value. That is
  /// a remedy, but the finished IR does not show where the selects choose so.
  bool mayAgree = false;
};

/// The pairs in the body of `band` whose order matters, though no value leads
/// from the first to the store.
llvm::SmallVector<UnorderedPair> findUnorderedPairs(ModelledBand &band);

/// Makes `store` wait for `load`, by a select. That orders them in all later
/// iterations too. Returns false if no value of the load can reach the store.
bool waitForLoad(mlir::RewriterBase &rewriter, mlir::Operation *load,
                 mlir::Operation *store, mlir::affine::AffineForOp loop);

/// Makes the store of each unordered pair wait for the load before it, or makes
/// the store before it write the same value where they meet. Where neither can
/// be done, and at each reload, splits the iteration into phases; a new loop
/// may then join the band. Returns the unordered pairs that are left.
llvm::SmallVector<UnorderedPair> orderAccesses(mlir::RewriterBase &rewriter,
                                               ModelledBand &band);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_ACCESSORDER_H
