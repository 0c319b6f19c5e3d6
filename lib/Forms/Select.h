// If-conversion of the body of a perfect band.
#ifndef POLYPERFECT_LIB_FORMS_SELECT_H
#define POLYPERFECT_LIB_FORMS_SELECT_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// What becomes of a store that runs only in some iterations.
enum class GuardedStores : uint8_t {
  /// It stays under an `scf.if`, which adds no dependence between iterations.
  Branch,
  /// The same, and a body of `scf.if`s that are all needed is rewritten too, so
  /// that its stores come after its values.
  BranchAtEnd,
  /// Where that is safe, the other iterations store the cell's old value.
  Select
};

/// Flattens the branches in the last loop of `band`. What is safe to run in
/// every iteration does, and `arith.select` picks among the values; the rest
/// stays under `scf.if`. Stores move behind the loads that follow them, which
/// take the stored value by a select. Stores of one cell become one, under the
/// union of their guards. Returns whether anything changed.
bool convertToSelects(mlir::RewriterBase &rewriter, ModelledBand &band,
                      GuardedStores stores);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_SELECT_H
