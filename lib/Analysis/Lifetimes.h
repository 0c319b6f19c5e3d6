// How long a buffer lives, and where its address goes.
#ifndef POLYPERFECT_LIB_ANALYSIS_LIFETIMES_H
#define POLYPERFECT_LIB_ANALYSIS_LIFETIMES_H

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// The users of a buffer and of its views.
struct BufferUses {
  /// They read or write it, and keep no reference to it.
  llvm::SmallVector<mlir::Operation *> accesses;
  llvm::SmallVector<mlir::Operation *, 1> frees;
  /// They may free it or hand its address on: calls, yields, selects.
  llvm::SmallVector<mlir::Operation *, 1> escapes;
};

BufferUses findUses(mlir::Value buffer);

/// Whether the buffer behind `memref`, which is defined outside `op`, is proved
/// live for as long as `op` runs, even if `op` never touches it. An argument is
/// not: a caller may pass a freed buffer with a flag that says so.
bool isLiveThroughout(mlir::Value memref, mlir::Operation *op);

/// Whether anything in `op` may free the buffer behind `memref`. If nothing
/// does, then one access that is sure to run proves it live throughout `op`.
bool mayBeFreedIn(mlir::Value memref, mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_LIFETIMES_H
