// The form that a CGRA compiler needs; docs/recipes.md lists its seven points.
#ifndef POLYPERFECT_LIB_PIPELINES_CGRACONTRACT_H
#define POLYPERFECT_LIB_PIPELINES_CGRACONTRACT_H

#include "polyperfect/Options.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

/// Warns of each place where the nest at `root` breaks the contract, and
/// returns whether there is none. With `options.strict` they are errors.
bool checkCgraContract(mlir::affine::AffineForOp root,
                       const PerfectionOptions &options);

/// Whether `op` is an exclusive or, or an integer minimum or maximum.
bool isUnmappable(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_PIPELINES_CGRACONTRACT_H
