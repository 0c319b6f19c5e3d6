// What the pipelines do before and after perfection.
#ifndef POLYPERFECT_LIB_PIPELINES_PIPELINES_H
#define POLYPERFECT_LIB_PIPELINES_PIPELINES_H

#include "polyperfect/Options.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect {

/// Removes the breaches of the CGRA contract that take a new perfection.
void prepareForCgra(mlir::FunctionOpInterface function);

/// Removes the other breaches, and warns of those that remain. Fails if that is
/// an error.
mlir::LogicalResult finishForCgra(mlir::FunctionOpInterface function,
                                  const PerfectionOptions &options);

/// Keeps upstream's tiling, coalescing and unrolling from going wrong.
void finishForTiling(mlir::FunctionOpInterface function,
                     const PerfectionOptions &options, bool fence);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_PIPELINES_PIPELINES_H
