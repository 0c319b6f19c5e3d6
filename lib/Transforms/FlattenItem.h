#ifndef POLYPERFECT_LIB_TRANSFORMS_FLATTENITEM_H
#define POLYPERFECT_LIB_TRANSFORMS_FLATTENITEM_H

#include "Transforms/PerfectItem.h"

namespace polyperfect {

/// Turns `tree`, that of `item`, into one loop; after a new schedule, into one
/// for each of its nests. A nest that is declined stays as it was.
ItemOutcome flattenItem(mlir::RewriterBase &rewriter, const WorkItem &item,
                        const LoopTree &tree, poly::PlanCache &plans,
                        ModelObserver observe);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_FLATTENITEM_H
