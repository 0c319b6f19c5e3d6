#ifndef POLYPERFECT_LIB_RAISE_LOWERAFFINE_H
#define POLYPERFECT_LIB_RAISE_LOWERAFFINE_H

#include "Model/NestModel.h"

namespace polyperfect {

/// Lowers each affine operation in `scope`, that of a `Draft`, for which
/// `isForced` holds, or that has an operand which is no valid dimension or
/// symbol, or no longer is one. It uses the patterns of `--lower-affine`, and
/// keeps the attributes. Throws an `Obstacle`, after which only some are
/// lowered.
void lowerAffineOps(
    mlir::RewriterBase &rewriter, mlir::Operation *scope,
    llvm::function_ref<bool(mlir::Operation *)> isForced = nullptr);

/// Tells the planner which parameters of `model`, that of a nest in `scope`,
/// will be no valid symbols.
void findNonAffineParameters(NestModel &model, mlir::Operation *scope);

/// `lowerAffineOps` for perfect nests, which stay perfect: the bounds of a loop
/// are computed before its nest.
void lowerPerfectNests(mlir::RewriterBase &rewriter, mlir::Operation *scope,
                       const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_LOWERAFFINE_H
