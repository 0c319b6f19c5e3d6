#ifndef POLYPERFECT_LIB_MODEL_HIDDENLOOPS_H
#define POLYPERFECT_LIB_MODEL_HIDDENLOOPS_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

/// Names the loops of `function` that are no loop operations, and the upstream
/// passes that would make them so: `linalg` operations outside any nest, and
/// cycles of branches. There is one obstacle for each of the two at most.
llvm::SmallVector<Obstacle, 0> explainHiddenLoops(mlir::Operation *function);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_HIDDENLOOPS_H
