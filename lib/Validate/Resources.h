#ifndef POLYPERFECT_LIB_VALIDATE_RESOURCES_H
#define POLYPERFECT_LIB_VALIDATE_RESOURCES_H

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// The parser gives each file's `dense_resource` blobs names of their own. This
/// makes all attributes with the same type and bytes one, so that they compare
/// equal. A resource without its bytes equals no other.
void mergeEqualResources(mlir::Operation *before, mlir::Operation *after);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_RESOURCES_H
