// How many trips a flat loop takes.
#ifndef POLYPERFECT_LIB_FLATTEN_TRIPCOUNT_H
#define POLYPERFECT_LIB_FLATTEN_TRIPCOUNT_H

#include "Model/LoopTree.h"

namespace polyperfect {

class FlatBody;

struct TripCount {
  /// The levels that have an iteration whenever they are entered.
  llvm::SmallPtrSet<mlir::Operation *, 8> neverEmpty;
  /// Set if the total is a constant that was cheap to count.
  std::optional<int64_t> total;
  /// Whether the total is a sum of products of invariant differences, none of
  /// which can overflow an `index`.
  bool isPolynomial = false;
};

/// All levels of `tree` must be `scf.for`s, and its root stand in `scope`.
TripCount countTrips(const LoopTree &tree, mlir::Operation *scope);

/// Computes a polynomial total before the flat loop, once `body` has hoisted
/// the bounds.
mlir::Value buildTotal(const LoopTree &tree, FlatBody &body);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FLATTEN_TRIPCOUNT_H
