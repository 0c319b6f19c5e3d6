#ifndef POLYPERFECT_LIB_MODEL_CELLS_H
#define POLYPERFECT_LIB_MODEL_CELLS_H

#include "Model/LoopTree.h"

namespace polyperfect {

/// If `buffer` is a scalar in memory whose value never outlives an iteration of
/// some loop of `tree`, the innermost such loop; else null. C front ends keep
/// local variables in such cells.
///
/// The buffer is a local allocation of one element that is only loaded and
/// stored, and each load follows a store in the same iteration.
mlir::affine::AffineForOp findScopeOfCell(mlir::Value buffer,
                                          const LoopTree &tree);

/// Whether `op` is a store that only gives such a cell its first value in each
/// iteration, so that the cell can be a recurrence of the loops after it. All
/// its accesses in the nest must then stand directly in members of `tree`.
bool startsCell(mlir::Operation *op, const LoopTree &tree);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_CELLS_H
