// The choice, at each loop, between one more level on the array and the host.
//
// A launch drains the pipeline, so it keeps all dependences of the loops around
// it with no padding, and a kernel's bounds need no bounding box.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_HOSTLOOPS_H
#define POLYPERFECT_LIB_TARGETS_CGRA_HOSTLOOPS_H

#include "Driver/Division.h"
#include "polyhedral/Plan.h"
#include "polyperfect/Passes.h"

namespace polyperfect {

/// Leaves to the host those outer loops of `item` with which it takes the
/// fewest cycles, as `scf.for`, and outlines the nests inside them. If there
/// are none, the IR stays as it was.
Division divideForCgra(mlir::RewriterBase &rewriter, const WorkItem &item,
                       HostLoops hostLoops, const Resolver &resolver,
                       poly::PlanCache &plans);

/// What `item` would then take, once it is finished. Nothing if it would break
/// the contract.
std::optional<poly::Cost> estimateOnCgra(const WorkItem &item,
                                         HostLoops hostLoops,
                                         const Resolver &resolver,
                                         poly::PlanCache &plans);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_HOSTLOOPS_H
