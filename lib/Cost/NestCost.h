#ifndef POLYPERFECT_LIB_COST_NESTCOST_H
#define POLYPERFECT_LIB_COST_NESTCOST_H

#include "Model/NestModel.h"
#include "polyhedral/Cost/Cost.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// Whether planning the nest may compare costs, which needs `readDatapaths`.
bool weighsChoices(const LoopTree &tree, const NestRequest &request);

/// The nest of `model` as it is written, and as `plan` makes it. With a plan
/// that declines, it has no `after`.
poly::Estimates estimatePlan(NestModel &model, const poly::Plan &plan,
                             const NestRequest &request);

/// For a nest that stays as it is. There are none if it cannot be read.
poly::Estimates estimateUnchanged(const LoopTree &tree,
                                  const NestRequest &request);

/// The text of a remark, or nothing if there are no estimates.
std::optional<std::string> describeEstimates(const poly::Estimates &estimates);

/// The affine `tree` as it is, and flat. There are none if it cannot be
/// read.
poly::Estimates estimateFlattening(const LoopTree &tree,
                                   const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COST_NESTCOST_H
