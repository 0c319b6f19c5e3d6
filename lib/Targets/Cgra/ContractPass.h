#ifndef POLYPERFECT_LIB_TARGETS_CGRA_CONTRACTPASS_H
#define POLYPERFECT_LIB_TARGETS_CGRA_CONTRACTPASS_H

#include "Targets/Finishing.h"

namespace polyperfect {

/// Calls `visit` on the band of each nest of `affine.for` in `function` that is
/// not skipped, within its budget. Each outermost loop of another kind breaks
/// the contract.
void forEachCgraNest(mlir::FunctionOpInterface function,
                     const Resolver &resolver,
                     llvm::function_ref<void(ModelledBand &)> visit);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_CONTRACTPASS_H
