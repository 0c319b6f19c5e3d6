// The one driver. The passes, the pipelines, the library functions and the
// transform operation all take each nest through `perfectNest`.
#ifndef POLYPERFECT_LIB_DRIVER_PERFECTNEST_H
#define POLYPERFECT_LIB_DRIVER_PERFECTNEST_H

#include "Driver/Division.h"
#include "Driver/Outcome.h"
#include "Model/NestModel.h"

namespace polyperfect {

/// Sees a nest once it is planned, while its IR is still the input's.
using PlanObserver =
    llvm::function_ref<void(const NestModel &, const poly::Plan &)>;

/// Takes one nest from IR to model, plan and IR again. It emits no diagnostic,
/// and a nest that it declines stays as it was.
Outcome perfectNest(mlir::RewriterBase &rewriter, const WorkItem &item,
                    poly::PlanCache &plans, PlanObserver observe = nullptr,
                    Divider divide = nullptr);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_PERFECTNEST_H
