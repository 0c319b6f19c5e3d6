#ifndef POLYPERFECT_LIB_COST_NESTCOST_H
#define POLYPERFECT_LIB_COST_NESTCOST_H

#include "Model/NestModel.h"
#include "polyhedral/Analysis/Cost.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// Whether planning the nest may compare costs, which needs `readDatapaths`.
bool weighsChoices(const LoopTree &tree, const PerfectionOptions &options);

/// Whether anyone will see or use the estimates of a nest. They take about as
/// long as planning it.
bool wantsEstimates(const PerfectionOptions &options,
                    mlir::MLIRContext *context);

/// The nest of `model` as it is written, and as `plan` makes it. With a plan
/// that declines, it has no `after`.
poly::Estimates estimatePlan(NestModel &model, const poly::Plan &plan,
                             const PerfectionOptions &options);

/// For a nest that stays as it is. There are none if it cannot be read.
poly::Estimates estimateUnchanged(const LoopTree &tree,
                                  const PerfectionOptions &options);

/// The text of a remark, or nothing if there are no estimates.
std::optional<std::string> describeEstimates(const poly::Estimates &estimates);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COST_NESTCOST_H
