#ifndef POLYPERFECT_LIB_TRANSFORMS_PERFECTITEM_H
#define POLYPERFECT_LIB_TRANSFORMS_PERFECTITEM_H

#include "Transforms/PerfectNest.h"

namespace polyperfect {

/// What became of an item, whatever the kinds of its loops.
struct ItemOutcome : NestOutcome {
  /// The outermost loops that stand in its place. `nests` has those of them
  /// that are `affine.for`s.
  llvm::SmallVector<mlir::Operation *, 2> loops = {};
  /// What was made, if the nest changed and no plan tells how.
  std::string summary = {};
};

/// Does what the options of `item` ask: around `perfectNest`, it raises other
/// loops, keeps directives and flattens. It emits no diagnostic, and a nest
/// that it declines stays as it was.
ItemOutcome perfectItem(mlir::RewriterBase &rewriter, const WorkItem &item,
                        poly::PlanCache &plans,
                        ModelObserver observe = nullptr);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PERFECTITEM_H
