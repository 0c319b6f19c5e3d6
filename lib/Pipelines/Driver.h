// The course that both pipelines take: prepare, perfect, finish.
#ifndef POLYPERFECT_LIB_PIPELINES_DRIVER_H
#define POLYPERFECT_LIB_PIPELINES_DRIVER_H

#include "Transforms/PerfectModule.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect {

/// Perfects the functions in `op` between `prepare`, which may be null, and
/// `finish`. Guards stay `affine.if`, so that `finish` can analyse them before
/// it calls `convertGuards`. If a step fails, all functions are as they were.
mlir::LogicalResult runPipeline(
    mlir::Operation *op, const PerfectionOptions &options, PassState &state,
    llvm::function_ref<void(mlir::FunctionOpInterface)> prepare,
    llvm::function_ref<mlir::LogicalResult(mlir::FunctionOpInterface)> finish);

/// Converts the guards of `band` as `options.guardOp` says, adding no store.
void convertGuards(mlir::RewriterBase &rewriter,
                   llvm::ArrayRef<mlir::affine::AffineForOp> band,
                   const PerfectionOptions &options);

/// `options`, as the attributes in the nest at `root` override them.
PerfectionOptions getOptionsOf(mlir::affine::AffineForOp root,
                               const PerfectionOptions &options);

/// Erases the nest at `root`, which has no effect, with a remark for each name
/// in it. Directives that address those loops would miss them in silence.
void removeNest(mlir::RewriterBase &rewriter, mlir::Operation *root,
                const PerfectionOptions &options);

/// Whether `op` holds a loop that the user wants left alone.
bool holdsSkippedLoop(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_PIPELINES_DRIVER_H
