#ifndef POLYPERFECT_LIB_COST_PROFITABLE_H
#define POLYPERFECT_LIB_COST_PROFITABLE_H

#include "Model/LoopTree.h"
#include "polyhedral/Analysis/Cost.h"

namespace polyperfect {

/// What `profitable` makes of a nest whose outermost loop it leaves.
struct ProfitableParts {
  /// The loops inside that are to be perfected, each as a nest of its own.
  llvm::SmallVector<mlir::affine::AffineForOp> roots;
  poly::Estimates estimates;

  /// One sentence, with the estimates.
  std::string explain() const;
};

/// Gives the cost of the nest at a loop, as it is and made perfect.
using NestEstimator =
    llvm::function_ref<poly::Estimates(mlir::affine::AffineForOp)>;

/// Nothing if the whole of `tree` is to be perfected: that is the fastest, or
/// it has no estimate. Changes no IR.
std::optional<ProfitableParts> findProfitableParts(const LoopTree &tree,
                                                   NestEstimator estimate);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COST_PROFITABLE_H
