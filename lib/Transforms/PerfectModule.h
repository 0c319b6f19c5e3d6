#ifndef POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H
#define POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

struct PassState;

/// `perfectLoopNests`, with files that are open and a cache that outlives the
/// call.
mlir::LogicalResult perfectModule(mlir::Operation *op,
                                  const PerfectionOptions &given,
                                  PassState &state, bool &hasChanged);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H
