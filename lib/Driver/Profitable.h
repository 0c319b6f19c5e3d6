// What perfection would gain, found without changing the IR.
#ifndef POLYPERFECT_LIB_DRIVER_PROFITABLE_H
#define POLYPERFECT_LIB_DRIVER_PROFITABLE_H

#include "Driver/Worklist.h"
#include "Model/LoopTree.h"
#include "polyhedral/Cost/Cost.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// The cost of `tree` as it is, and as `request` would make it. There is no
/// `after` if it would be declined, and no `before` if it cannot be read.
poly::Estimates estimateNest(mlir::RewriterBase &rewriter, const LoopTree &tree,
                             const NestRequest &request,
                             poly::PlanCache &plans);

/// What `profitable` makes of a nest whose outermost loop it leaves.
struct ProfitableParts {
  /// The loops inside that are to be perfected, each as a nest of its own.
  std::vector<WorkItem> items;
  poly::Estimates estimates;

  /// One sentence, with the estimates.
  std::string explain() const;
};

/// Nothing if the whole of `tree` is to be perfected: `request` says so, that
/// is the fastest, or it has no estimate. Each loop is planned as a nest, with
/// a budget of its own.
std::optional<ProfitableParts> findProfitableParts(mlir::RewriterBase &rewriter,
                                                   const LoopTree &tree,
                                                   const NestRequest &request,
                                                   poly::PlanCache &plans);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_PROFITABLE_H
