// Expressions of the model as IR.
#ifndef POLYPERFECT_LIB_BUILD_INDICES_H
#define POLYPERFECT_LIB_BUILD_INDICES_H

#include "polyhedral/Affine/Expr.h"

#include "mlir/IR/Builders.h"

namespace polyperfect {

/// An affine map with its operands.
struct BoundMap {
  mlir::AffineMap map;
  llvm::SmallVector<mlir::Value> operands;
};

/// Gives the value of the parameter at a position.
using ParameterValues = llvm::function_ref<mlir::Value(unsigned)>;

/// `exprs` as a map on just the `counters` and parameters that they use.
BoundMap bindMap(llvm::ArrayRef<poly::Expr> exprs, mlir::ValueRange counters,
                 ParameterValues getParameter, mlir::MLIRContext *context);

/// `map` with its sums nested as the parser nests them, so that printing the
/// output and reading it again changes nothing.
mlir::AffineMap reassociate(mlir::AffineMap map);

/// Whether `map` has a product other than a negation.
bool multiplies(mlir::AffineMap map);

/// `value` as an integer of `type`. One of the two types is `index`, unless
/// they are equal.
mlir::Value castIndex(mlir::OpBuilder &builder, mlir::Value value,
                      mlir::Type type, bool isUnsigned = false);

/// `value` extended or truncated to the integer or index `type`, and folded.
mlir::Value resize(mlir::OpBuilder &builder, mlir::Value value, mlir::Type type,
                   bool isUnsigned);

/// The least or the greatest result of `bound`, by arithmetic that wraps. An
/// affine map would be undefined, or poison, where a product overflows.
mlir::Value buildWrapping(mlir::OpBuilder &builder, mlir::Location location,
                          const BoundMap &bound, bool isMaximum);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_BUILD_INDICES_H
