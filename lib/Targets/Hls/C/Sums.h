// Affine expressions and constraints in C.
//
// A map that is evaluated does not overflow, or the program is undefined. That
// holds for the whole and for each product, but not for a part of a sum.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_SUMS_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_SUMS_H

#include "Targets/Hls/C/Expression.h"

#include "mlir/IR/AffineExpr.h"

namespace polyperfect::hls {

class Sum {
public:
  Sum() = default;
  Sum(const Expression &term) { add(term); }
  Sum(mlir::AffineExpr expr, unsigned numDims,
      llvm::ArrayRef<Expression> operands) {
    add(expr, numDims, operands);
  }

  void add(const Expression &term, int64_t coefficient = 1);
  /// Adds `factor` times `other`.
  void add(const Sum &other, const Expression &factor);

  /// Its value, which is known to lie in `whole`.
  Expression write(const Interval &whole = Interval::ofWidth(64)) const;
  /// `sum >= 0` or `sum == 0`, as in `j < i`: the innermost counter comes
  /// first, and no side has a term that is subtracted.
  Expression writeConstraint(bool isEquality) const;
  /// `counter < sum`.
  Expression writeAsBoundOf(const Expression &counter) const;

private:
  struct Term {
    Expression factor;
    int64_t coefficient;
  };

  void add(mlir::AffineExpr expr, unsigned numDims,
           llvm::ArrayRef<Expression> operands);
  Interval getRange() const;
  /// Nothing if some step might overflow. `whole` may be unbounded.
  std::optional<Expression> writeExactly(const Interval &whole) const;

  llvm::SmallVector<Term, 2> terms;
  int64_t constant = 0;
};

/// A product that is known to fit.
Expression multiply(const Expression &left, const Expression &right);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_SUMS_H
