// Loop perfection in transform scripts.
#ifndef POLYPERFECT_TRANSFORMOPS_H
#define POLYPERFECT_TRANSFORMOPS_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace polyperfect {

/// Adds `transform.polyperfect.perfect` to the transform dialect.
void registerTransformOps(mlir::DialectRegistry &registry);

} // namespace polyperfect

#endif // POLYPERFECT_TRANSFORMOPS_H
