#ifndef POLYPERFECT_LIB_EMIT_INVARIANTS_H
#define POLYPERFECT_LIB_EMIT_INVARIANTS_H

#include "Build/Indices.h"
#include "Build/WideSums.h"
#include "Model/NestModel.h"
#include "polyhedral/Affine/Parameters.h"

#include "mlir/IR/IRMapping.h"

#include <map>

namespace polyperfect {

/// Computes values before a nest, each once and only when it is asked for. That
/// code also runs when the input's would not have, so it must never trap.
class Invariants {
public:
  Invariants(mlir::OpBuilder &builder, const NestModel &model,
             const poly::Parameters &parameters);

  /// `value`, which the model found invariant or `Rematerialization::Buffer`.
  /// With `isSymbol`, a bound may use it where the input did not.
  mlir::Value hoist(mlir::Value value, bool isSymbol = false);
  /// `expr`, which uses no loop, as a valid symbol.
  mlir::Value compute(const poly::Expr &expr);
  /// Frees the hoisted heap buffers, at the insertion point.
  void freeBuffers();
  /// A value of `type` for a register that is not written yet.
  mlir::Value getPlaceholder(mlir::Type type);

  /// `exprs` as a map on just the `counters` and parameters that they use.
  BoundMap bind(llvm::ArrayRef<poly::Expr> exprs, mlir::ValueRange counters);

private:
  mlir::Value getParameter(unsigned position);
  mlir::Value getInput(unsigned position);
  mlir::Value test(const poly::Clause &clause);
  mlir::Value restrictTo(mlir::Value value, const Reach &reach);
  mlir::Value getConstant(int64_t value);
  mlir::Value lookUp(mlir::Value value) const;
  void hoistOperation(mlir::Operation *op,
                      llvm::SmallVector<mlir::Value> operands, bool isSymbol);
  void clampDivisors(BoundMap &bound);
  mlir::Value atLeast(int64_t least, mlir::AffineExpr expr, BoundMap bound);
  template <typename Op, typename... Args>
  mlir::Value createBeforeAnchor(Args &&...args);

  mlir::OpBuilder &builder;
  const NestModel &model;
  const poly::Parameters &parameters;
  mlir::Location location;
  mlir::IRMapping hoisted;
  /// By their positions: before any clamp, and after it.
  llvm::SmallVector<mlir::Value> inputValues, parameterValues;
  std::map<poly::Expr, mlir::Value> computed;
  WideSums::Definitions wide{parameters, {}};
  llvm::DenseMap<mlir::Type, mlir::Value> placeholders;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_INVARIANTS_H
