#ifndef POLYPERFECT_LIB_TRANSFORMS_WORKLIST_H
#define POLYPERFECT_LIB_TRANSFORMS_WORKLIST_H

#include "polyperfect/Perfection.h"

#include <variant>

namespace polyperfect {

/// One nest to perfect, or to explain if its loops are of a kind that the
/// options do not include.
struct WorkItem {
  /// `loop`, if that is an `affine.for`; else null.
  mlir::affine::AffineForOp root;
  /// With the overrides on its loops and on the nests around it.
  PerfectionOptions options;
  bool isSkipped = false;
  /// The outermost loop, of any kind.
  mlir::Operation *loop = root;
  /// Whether it has only `affine.for`s, all of them levels and none with a
  /// directive, so that `perfectNest` alone deals with it.
  bool isPlain = false;
};

/// The nests in `op`, or from `op` on if it is a loop. A nest comes after those
/// inside it, so no item replaces the root of a later one. The alternative is
/// the first fault in a `polyperfect.options` attribute.
std::variant<std::vector<WorkItem>, Obstacle>
collectWorklist(mlir::Operation *op, const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_WORKLIST_H
