#ifndef POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H
#define POLYPERFECT_LIB_TARGETS_CGRA_FORWARDING_H

#include "Forms/BandModel.h"
#include "Forms/Comparisons.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// A load whose value a register can take from a store.
struct Forwarding {
  enum class Kind : uint8_t {
    /// A chain of registers has what the last iterations stored.
    Shifts,
    /// The load names one cell in the whole row, and always runs. A register
    /// has that cell, and takes what the store writes.
    Holds,
    /// The same, but the store may also write other cells.
    Watches
  };

  mlir::Operation *store, *load;
  Kind kind;
  /// The iterations from the store to the load.
  unsigned distance;
  /// The iterations in which a register has the value of the cell, unless
  /// those are all that run the load.
  std::optional<AffineTest> hits;
};

/// `band` must have a model.
std::optional<Forwarding> findForwarding(BandModel &band,
                                         const BandAccess &load);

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
