// The one rule for where an operation may run. MLIR's `Pure` covers divisions,
// slices, gathers and `gpu.shuffle`, so it is not enough: an operation may run
// at new points only if it is on a list of those known to be total. Every other
// operation keeps its domain.
#ifndef POLYPERFECT_LIB_ANALYSIS_SPECULATION_H
#define POLYPERFECT_LIB_ANALYSIS_SPECULATION_H

#include "mlir/IR/Operation.h"

namespace polyperfect {

class Calls;

/// Whether `op` is known to be total: it has no effect and cannot trap,
/// whatever its operands, poison included. It may then run in any iteration and
/// under any guard. Never true of a terminator or of an operation with regions.
/// To take it out of a region, ask `isSafeToHoist`.
bool isSafeToSpeculate(mlir::Operation *op);

/// Whether `op`, like `gpu.thread_id` or `linalg.index`, may give another
/// result before `ancestor` than where it stands.
bool dependsOnPosition(mlir::Operation *op, mlir::Operation *ancestor);

/// Whether `op` may move in front of `ancestor`, if its operands are there.
inline bool isSafeToHoist(mlir::Operation *op, mlir::Operation *ancestor) {
  return isSafeToSpeculate(op) && !dependsOnPosition(op, ancestor);
}

/// Whether `op` may run again on the same operands, and gives the same results
/// then. Unless it is total, it must still keep its domain.
bool isSafeToRepeat(mlir::Operation *op);

/// The same for an operation that reads memory, while that stays as it is.
bool isRepeatableRead(mlir::Operation *op);

/// Whether `op`, which touches no memory, may make poison of other operands.
/// Poison may be computed at new points, but must not reach a bound, a branch
/// or an address there.
bool mayYieldPoison(mlir::Operation *op);

/// Whether it still may after `dropPoisonFlags`: a shift by a variable, say.
bool mayYieldPoisonWithoutFlags(mlir::Operation *op);

/// Takes away the flags that make `op` yield poison, such as `nsw` and `exact`.
void dropPoisonFlags(mlir::Operation *op);

/// Whether a small negative number can make `value` huge, because an operation
/// on the way reads it as unsigned.
bool mayComeFromNegative(mlir::Value value);

/// The operations that compute `value` and pass poison on: all that touch no
/// memory, and those whose results a branch or a loop yields.
llvm::SmallVector<mlir::Operation *> findPureSources(mlir::Value value);

/// Whether one of those may yield poison. Arguments, loaded values and the
/// results of calls are defined, as they are in C.
bool mayBePoison(mlir::Value value);

/// Whether `op`, or an operation in it, may be undefined for some operands: a
/// division, say, or an access that may be out of bounds.
bool mayTrap(mlir::Operation *op);

/// Whether `op`, or an operation in it, may end the program or run for ever.
/// What may trap or may not return must not move across it. `calls` tell which
/// callees are sure to return.
bool mayNotReturn(mlir::Operation *op, const Calls *calls = nullptr);

/// Gives `added`, a new load or store, the alignment of `original`, an access
/// that runs at the same addresses. No alignment means that of the type, which
/// may be more.
void copyAlignment(mlir::Operation *added, mlir::Operation *original);

/// Leaves `merged`, a load or store that now also stands for `other`, only the
/// promises that both made: the lesser alignment, and the attributes in common.
void intersectAttributes(mlir::Operation *merged, mlir::Operation *other);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_SPECULATION_H
