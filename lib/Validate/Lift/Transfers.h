// The operations that move a vector from or to a memref, in one form.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_TRANSFERS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_TRANSFERS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

#include <optional>

namespace polyperfect::validate {

/// Lane `[l0, l1, ...]` is the cell at the start, plus `lk` in `dims[k]`.
struct Transfer {
  mlir::VectorType type;
  mlir::Value memref;
  /// The subscripts of the first lane.
  mlir::AffineMap start;
  mlir::ValueRange operands;
  /// Null for a read.
  mlir::Value stored;
  /// Nothing where one cell is broadcast.
  llvm::SmallVector<std::optional<unsigned>, 2> dims = {};
  /// Along which dimensions of the vector lanes past the end are skipped.
  llvm::SmallVector<bool, 2> isClipped = {};
  /// Null if no lane is switched off.
  mlir::Value mask = nullptr;
  /// What a skipped lane reads: a scalar, or a vector.
  mlir::Value padding = nullptr;
};

/// Nothing unless the lanes of `op` are plain accesses of single cells.
std::optional<Transfer> asTransfer(mlir::Operation *op);

bool hasVectors(mlir::Operation *op);

/// Whether each lane of the result of `op` is `op` of the operands' same lanes.
bool isLanewise(mlir::Operation *op);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_TRANSFERS_H
