// The attribute `polyperfect.options`, by which a loop overrides the options of
// its nest.
#ifndef POLYPERFECT_LIB_TRANSFORMS_OPTIONSATTRIBUTE_H
#define POLYPERFECT_LIB_TRANSFORMS_OPTIONSATTRIBUTE_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

/// Applies the attributes of all `loops` together. Where two disagree on a
/// promise, the weaker one wins; any other disagreement is an error.
std::optional<Obstacle> applyAttributes(llvm::ArrayRef<mlir::Operation *> loops,
                                        PerfectionOptions &options);

/// Takes `distinct-args` out of `options` if a loop in or around the nest at
/// `root` denies it. Such a loop has accesses in common with the nest.
void applyDenials(mlir::Operation *root, PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_OPTIONSATTRIBUTE_H
