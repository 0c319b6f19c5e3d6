// Perfection into the forms that particular consumers need.
#ifndef POLYPERFECT_LIB_PIPELINES_PIPELINES_H
#define POLYPERFECT_LIB_PIPELINES_PIPELINES_H

#include "polyperfect/Options.h"

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// The work of `--perfect-for-cgra` on the functions in `op`.
mlir::LogicalResult perfectForCgra(mlir::Operation *op,
                                   const PerfectionOptions &options);

/// The work of `--perfect-for-tiling` on the functions in `op`.
mlir::LogicalResult perfectForTiling(mlir::Operation *op,
                                     const PerfectionOptions &options,
                                     bool fence);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_PIPELINES_PIPELINES_H
