#ifndef POLYPERFECT_LIB_MODEL_AFFINEREADER_H
#define POLYPERFECT_LIB_MODEL_AFFINEREADER_H

#include "polyhedral/Affine/Condition.h"

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/OpDefinition.h"
#include "llvm/ADT/DenseMap.h"

#include <optional>
#include <variant>

namespace polyperfect {

/// The condition of an `scf.if`.
struct Predicate {
  mlir::Value condition;
  bool isNegated;

  bool operator==(const Predicate &other) const {
    return condition == other.condition && isNegated == other.isNegated;
  }
};

/// Invariant tests that all hold if and only if some code is reached, innermost
/// first. A test may be poison where a later one fails.
using Reach = std::vector<std::variant<poly::Clause, Predicate>>;

/// What a parameter stands for: a value, or else a term of symbols alone that
/// is not quasi-affine, such as `s0 * s1`.
struct Symbol {
  mlir::Value value;
  /// Its symbols are the parameters before this one.
  mlir::AffineExpr term;
  /// If set, the parameter is the greater of this and the above.
  std::optional<int64_t> floor = std::nullopt;
  /// The parameter is 0 where this fails.
  Reach reach = {};
};

/// Reads index values and affine maps as expressions of loop counters and
/// parameters. A read gives nothing for what is not quasi-affine in those, or
/// does not fit in 64 bits; it never throws.
class AffineReader {
public:
  /// Reads code at or inside `place`. Parameters are the values that can be
  /// had before `getAnchor()`.
  explicit AffineReader(mlir::Operation *place);

  /// The ancestor of the place that stands directly in its affine scope. Any
  /// index value that is computed right before it is a valid symbol. An
  /// operation with the attribute `polyperfect.scope` counts as such a scope.
  mlir::Operation *getAnchor() const { return anchor; }

  void bindLoop(mlir::Value counter, unsigned position);

  std::optional<poly::Expr> read(mlir::Value value);
  std::optional<poly::Expr> readMixed(mlir::OpFoldResult value);
  std::optional<poly::Expr> read(mlir::AffineExpr expr, unsigned numDims,
                                 mlir::ValueRange operands);
  std::optional<std::vector<poly::Expr>> read(mlir::AffineMap map,
                                              mlir::ValueRange operands);
  std::optional<poly::Clause> read(mlir::IntegerSet set,
                                   mlir::ValueRange operands);
  /// Where `region` runs, if it is a branch of an `affine.if`.
  std::optional<poly::Clause> readBranch(mlir::Region &region);

  /// An upper bound that gives the same iterations from `lower` as `upper`
  /// does. Unsigned arithmetic can turn a small negative size into one near
  /// -2^63, on which a guard would wrap; such a bound is raised to `lower`.
  /// With `isAlwaysWild`, so is any bound that uses parameters alone.
  poly::Expr tameUpperBound(const poly::Expr &upper, int64_t lower,
                            bool isAlwaysWild);

  /// A parameter that is `expr`, which uses no loop, where `reach` holds, and 0
  /// elsewhere.
  poly::Expr restrictTo(const poly::Expr &expr, Reach reach);

  /// Whether `value` is defined before the anchor, or can be computed there.
  bool isInvariant(mlir::Value value);

  /// One for each parameter. Equal computations share a parameter.
  llvm::ArrayRef<Symbol> getSymbols() const { return symbols; }
  /// What holds of the parameters, whatever the input.
  const poly::Condition &getFacts() const { return facts; }

private:
  std::optional<poly::Expr> compute(mlir::Value value);
  std::optional<poly::Expr> combine(mlir::AffineExprKind kind,
                                    const std::optional<poly::Expr> &lhs,
                                    const std::optional<poly::Expr> &rhs);
  poly::Expr parameterFor(Symbol symbol);
  void learnFacts(mlir::Value value, const poly::Expr &parameter);

  mlir::Operation *anchor;
  llvm::DenseMap<mlir::Value, std::optional<poly::Expr>> expressions;
  llvm::DenseMap<mlir::Value, bool> invariants;
  llvm::SmallVector<Symbol> symbols;
  poly::Condition facts;
  unsigned chainLength = 0;
};

/// The size that `value` reads, if it is a `memref.dim` of a memref whose type
/// or defining operation states it.
mlir::OpFoldResult resolveDim(mlir::Value value);

/// Nothing if the result is not quasi-affine. May throw `poly::Overflow`.
std::optional<poly::Expr> combineAffinely(mlir::AffineExprKind kind,
                                          const poly::Expr &lhs,
                                          const poly::Expr &rhs);

/// `expr` with loops as dimensions and parameters as symbols.
mlir::AffineExpr toAffineExpr(const poly::Expr &expr,
                              mlir::MLIRContext *context);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_AFFINEREADER_H
