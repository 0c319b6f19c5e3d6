// The forms that `carry` and `guard-op` choose, as rewrites of a nest that is
// already perfect.
#ifndef POLYPERFECT_LIB_FORMS_FORMS_H
#define POLYPERFECT_LIB_FORMS_FORMS_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

struct FormsResult {
  /// The outermost loop of the band, which may be a new operation.
  mlir::affine::AffineForOp root;
  bool changed = false;
  /// Why the band keeps `iter_args` that `carry` asked to remove.
  std::optional<Obstacle> obstacle;
};

/// Rewrites the perfectly nested loops that start at `root` into the form that
/// `options.carry` and `options.guardOp` name. The band stays perfect and keeps
/// its locations and attributes, though its loops may be new operations. Loops
/// inside the last one are neither rewritten nor replaced. All changes go
/// through `rewriter`, and a second call changes nothing.
FormsResult applyForms(mlir::RewriterBase &rewriter,
                       mlir::affine::AffineForOp root,
                       const PerfectionOptions &options);

/// Whether `options.carry` needs the perfect band at `root` widened first: a
/// loop may be empty where an outer loop's carried value must be stored.
bool needsWideningToCarry(mlir::affine::AffineForOp root,
                          const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_FORMS_H
