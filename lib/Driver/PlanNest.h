// From the IR of an affine nest to its plan. Nothing here changes the IR.
#ifndef POLYPERFECT_LIB_DRIVER_PLANNEST_H
#define POLYPERFECT_LIB_DRIVER_PLANNEST_H

#include "Raise/AffineNest.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

struct PlannedNest {
  NestModel model;
  /// Null if the nest has its form, and the search found no better order.
  std::shared_ptr<const poly::Plan> plan = nullptr;
};

/// Whether `tree` is perfect, with the bounds and the `iter_args` that
/// `request` allows.
bool hasForm(const LoopTree &tree, const NestRequest &request);

/// Whether `tree` lacks its form, or might get another order.
bool needsPlan(const LoopTree &tree, const NestRequest &request);

/// `tree` is in `nest`. Throws an `Obstacle` if it cannot be read, or the time
/// is up. The plan may be a refusal.
PlannedNest planNest(const AffineNest &nest, const LoopTree &tree,
                     const NestRequest &request, poly::PlanCache &plans);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_PLANNEST_H
