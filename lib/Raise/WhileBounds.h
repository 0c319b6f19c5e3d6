#ifndef POLYPERFECT_LIB_RAISE_WHILEBOUNDS_H
#define POLYPERFECT_LIB_RAISE_WHILEBOUNDS_H

#include "Analysis/Counters.h"
#include "Analysis/IndexReader.h"

namespace polyperfect {

/// The `scf.for` that has the iterations of a counted `scf.while`, with signed
/// bounds. They are sums of the input's bounds where the ranges show that no
/// sum wraps, so that they can be affine. Otherwise it counts the trips from 0.
class WhileBounds {
public:
  /// Computes the bounds at the insertion point, which is before the loop.
  /// `bound` stands for its bound there, and `reader` is in the loops around.
  WhileBounds(mlir::OpBuilder &builder, const CountedWhile &loop,
              mlir::Value bound, IndexReader &reader);

  /// The input's counter, where the new one has the value `induction`.
  mlir::Value buildCounter(mlir::Value induction);

  mlir::Value lower, upper, step;

private:
  template <typename Op>
  mlir::Value build(mlir::Value a, mlir::Value b) {
    return builder.createOrFold<Op>(location, a, b);
  }
  mlir::Value getConstant(mlir::Value like, int64_t value);
  mlir::Value add(mlir::Value value, int64_t constant);
  mlir::Value complement(mlir::Value value);
  Interval rangeOf(const poly::Expr &expr) const;
  bool fits(const poly::Expr &expr, unsigned bits, bool isUnsigned) const;
  bool isKnownBelow(mlir::Value a, mlir::Value b, int64_t gap);
  bool followCounter(mlir::Value start, mlir::Value bound);
  void countTrips(mlir::Value start, mlir::Value bound);

  mlir::OpBuilder &builder;
  CountedWhile loop;
  IndexReader &reader;
  mlir::Location location;
  unsigned width, indexWidth;
  /// What the tests around the loop show to be at least 0.
  std::vector<poly::Expr> naturals;
  /// The input's counter is this plus `factor` times the new one.
  mlir::Value origin;
  int64_t factor = 1;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_WHILEBOUNDS_H
