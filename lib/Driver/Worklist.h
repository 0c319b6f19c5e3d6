#ifndef POLYPERFECT_LIB_DRIVER_WORKLIST_H
#define POLYPERFECT_LIB_DRIVER_WORKLIST_H

#include "Driver/Resolver.h"

namespace polyperfect {

/// One nest to perfect, or to explain if its loops are of a kind that the
/// request does not include.
struct WorkItem {
  /// The outermost loop, of any kind.
  mlir::Operation *loop;
  NestRequest request;
  bool isSkipped = false;
  /// The loop is that of a `FunctionScope`, and must not stay.
  bool isWrapper = false;
};

/// The nests in `op`, or from `op` on if it is a loop. A nest comes after those
/// inside it, so no item replaces the root of a later one. Throws an `Obstacle`
/// for the first fault in a `polyperfect.options` attribute.
std::vector<WorkItem> collectWorklist(mlir::Operation *op,
                                      const Resolver &resolver);

/// The same, with `options` in the place of those that hold around `op`.
std::vector<WorkItem> collectWorklist(mlir::Operation *op,
                                      const Resolver &resolver,
                                      const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_WORKLIST_H
