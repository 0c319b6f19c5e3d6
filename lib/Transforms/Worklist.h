#ifndef POLYPERFECT_LIB_TRANSFORMS_WORKLIST_H
#define POLYPERFECT_LIB_TRANSFORMS_WORKLIST_H

#include "polyperfect/Perfection.h"

#include <variant>

namespace polyperfect {

/// One nest to perfect.
struct WorkItem {
  mlir::affine::AffineForOp root;
  /// With the overrides on its loops and on the nests around it.
  PerfectionOptions options;
  bool isSkipped = false;
};

/// The nests in `op`, or from `op` on if it is a loop. A nest comes after those
/// inside it, so no item replaces the root of a later one. The alternative is
/// the first fault in a `polyperfect.options` attribute.
std::variant<std::vector<WorkItem>, Obstacle>
collectWorklist(mlir::Operation *op, const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_WORKLIST_H
