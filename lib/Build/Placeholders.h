#ifndef POLYPERFECT_LIB_BUILD_PLACEHOLDERS_H
#define POLYPERFECT_LIB_BUILD_PLACEHOLDERS_H

#include "mlir/IR/Builders.h"

namespace polyperfect {

/// What a carried value of `type` holds until it is written.
mlir::Value buildPlaceholder(mlir::OpBuilder &builder, mlir::Location location,
                             mlir::Type type);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_BUILD_PLACEHOLDERS_H
