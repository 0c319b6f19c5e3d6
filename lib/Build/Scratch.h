// Memory that holds a value while a band runs.
#ifndef POLYPERFECT_LIB_BUILD_SCRATCH_H
#define POLYPERFECT_LIB_BUILD_SCRATCH_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// The stack that a path may need beyond the input's: a few scalars.
inline constexpr int64_t kMaxNewStackBytes = 128;

/// The mark of scratch on the heap.
inline constexpr llvm::StringLiteral kManualDeallocation =
    "bufferization.manual_deallocation";

/// One element of a buffer, as the operands of an affine load or store.
struct ScratchCell {
  mlir::Value buffer;
  mlir::AffineMap map;
  llvm::SmallVector<mlir::Value> operands = {};

  mlir::Value load(mlir::OpBuilder &builder, mlir::Location location) const;
  void store(mlir::OpBuilder &builder, mlir::Location location,
             mlir::Value value) const;
  /// Replaces the load or store `access` by the same access to this cell.
  void replace(mlir::RewriterBase &rewriter, mlir::Operation *access) const;
};

/// A `memref.alloc` for `freeScratch` to free. Both are marked, so that
/// upstream's deallocation pipeline takes them.
mlir::Value allocateScratch(mlir::OpBuilder &builder, mlir::Location location,
                            mlir::MemRefType type, mlir::ValueRange sizes = {});
void freeScratch(mlir::OpBuilder &builder, mlir::Value scratch);

/// Scratch that can stand for `alloca`, if that had these `operands`.
mlir::Value allocateLike(mlir::OpBuilder &builder,
                         mlir::memref::AllocaOp alloca,
                         mlir::ValueRange operands);

/// Allocates a `memref<1 x type>` for the use of `nest`. It is on the stack if
/// some place before `nest` runs once for each call and on one thread. If not,
/// it is a `memref.alloc` at the insertion point, which the caller must free.
ScratchCell allocateCell(mlir::OpBuilder &builder, mlir::Operation *nest,
                         mlir::Type type);

/// Whether `memref` is allocated here, and only loaded, stored and freed.
bool isPlainScratch(mlir::Value memref);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_BUILD_SCRATCH_H
