#ifndef POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H
#define POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

namespace poly {
class PlanCache;
} // namespace poly

/// `perfectLoopNests`, with a cache that outlives the call.
mlir::LogicalResult perfectModule(mlir::Operation *op,
                                  const PerfectionOptions &options,
                                  poly::PlanCache &plans, bool &hasChanged);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H
