// Affine limits on the length of a loop whose bounds are not affine.
#ifndef POLYPERFECT_LIB_RAISE_LOOPLENGTH_H
#define POLYPERFECT_LIB_RAISE_LOOPLENGTH_H

#include "Raise/SymbolWriter.h"

namespace polyperfect {

/// One counter of a loop of the input.
struct Dimension {
  mlir::Value counter;
  std::vector<poly::Expr> lower, upper;
  poly::Expr step;
  /// The same as operands; null in the affine dialect.
  mlir::Value lowerValue = nullptr, upperValue = nullptr, stepValue = nullptr;
};

struct LoopLength {
  /// Each is at least the upper bound less the lower one or, if the step is no
  /// constant, the number of steps. Empty if no limit is known.
  std::vector<poly::Expr> limits;
  /// Whether the least of them is just that.
  bool isExact;
  /// Whether they take the step into account.
  bool isCounted;
};

/// `reader` must be in the loops around `loop`, which has `dimension`. The
/// limits may use new `symbols`.
LoopLength limitLength(const Dimension &dimension, mlir::Operation *loop,
                       IndexReader &reader, SymbolWriter &symbols);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_LOOPLENGTH_H
