// Loop perfection as a library call.
#ifndef POLYPERFECT_PERFECTION_H
#define POLYPERFECT_PERFECTION_H

#include "polyperfect/Options.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace mlir {
class RewriterBase;
} // namespace mlir

namespace polyperfect {

/// Why a nest was left imperfect, and the place of the cause.
struct Obstacle {
  mlir::Location location;
  std::string reason;
};

struct PerfectionResult {
  /// Those of `loops` that are `affine.for`s.
  llvm::SmallVector<mlir::affine::AffineForOp> nests;
  /// One for each part that is still imperfect. Parts that are skipped, and
  /// the forks that `siblings=keep` keeps, have none.
  llvm::SmallVector<Obstacle, 0> obstacles;
  bool changed = false;
  /// The outermost loops that now stand in the nest's place, in order. A nest
  /// that was perfect, skipped or declined stands for itself.
  llvm::SmallVector<mlir::Operation *> loops = {};
};

/// Perfects the loop `root` and every nest inside it, making all changes
/// through `rewriter`. A declined nest stays as it was and is named in
/// `obstacles`; it is for the caller to report, so `strict` has no effect here.
/// `validate` and `report` need a whole function and are an error.
///
/// Fails, with an error emitted and the IR unchanged, on bad options or a bad
/// `polyperfect.options` attribute. The affine, arith, memref, scf and ub
/// dialects must be loaded. Without the vector dialect, a nest is declined if
/// an `affine.vector_load` or `affine.vector_store` in it must be lowered.
mlir::FailureOr<PerfectionResult>
perfectLoopNest(mlir::RewriterBase &rewriter, mlir::Operation *root,
                const PerfectionOptions &options = {});

/// Does the work of `--affine-loop-perfection` on every function-like
/// operation in `op`, or on `op` if it is one, with the same diagnostics. A
/// function for which it fails stays as it was.
mlir::LogicalResult perfectLoopNests(mlir::Operation *op,
                                     const PerfectionOptions &options = {});

} // namespace polyperfect

#endif // POLYPERFECT_PERFECTION_H
