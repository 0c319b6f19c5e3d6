#ifndef POLYPERFECT_LIB_TRANSFORMS_PERFECTNEST_H
#define POLYPERFECT_LIB_TRANSFORMS_PERFECTNEST_H

#include "Model/NestModel.h"
#include "Transforms/Worklist.h"
#include "polyhedral/Analysis/Cost.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// What became of one item.
struct NestOutcome : PerfectionResult {
  /// Null for a nest that was skipped, was perfect, or could not be read.
  std::shared_ptr<const poly::Plan> plan;
  /// What was asked for and not done, though the nest is perfect.
  std::vector<std::string> notes = {};
  /// What the output wastes.
  std::vector<std::string> warnings = {};
  /// Set if `wantsEstimates`, or if `profitable` left the outermost loop.
  poly::Estimates estimates = {};
};

/// Sees a nest once it is planned, while its IR is still the input's.
using ModelObserver = llvm::function_ref<void(const NestModel &)>;

/// Takes one nest from IR to model, plan and IR again. It emits no diagnostic,
/// and a nest that it declines stays as it was.
NestOutcome perfectNest(mlir::RewriterBase &rewriter, const WorkItem &item,
                        poly::PlanCache &plans,
                        ModelObserver observe = nullptr);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PERFECTNEST_H
