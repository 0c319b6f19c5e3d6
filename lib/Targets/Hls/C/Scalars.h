// The operations of `arith`, `index` and `math`, and constants.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_SCALARS_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_SCALARS_H

#include "Targets/Hls/C/Expression.h"

#include "mlir/IR/Operation.h"

namespace polyperfect::hls {

/// Whether `op` gives a value that is poison or undefined. In C, that is zero.
bool isUndefined(mlir::Operation *op);

/// One expression for each result of `op`, or none if `op` is of another kind.
/// Its `operands` are scalars.
llvm::SmallVector<Expression, 1>
translateScalar(mlir::Operation *op, llvm::ArrayRef<Expression> operands,
                unsigned indexWidth);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_SCALARS_H
