#ifndef POLYPERFECT_LIB_TRANSFORMS_PERFECTRAISED_H
#define POLYPERFECT_LIB_TRANSFORMS_PERFECTRAISED_H

#include "Transforms/PerfectItem.h"

namespace polyperfect {

/// Perfects `tree`, that of `item`, of which some level is no `affine.for`. The
/// result is in the affine dialect wherever that is valid. A nest that is
/// declined stays as it was.
ItemOutcome perfectRaised(mlir::RewriterBase &rewriter, const WorkItem &item,
                          const LoopTree &tree, poly::PlanCache &plans,
                          ModelObserver observe);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PERFECTRAISED_H
