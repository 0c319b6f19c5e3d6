#ifndef POLYPERFECT_LIB_LOOPS_LOWERAFFINE_H
#define POLYPERFECT_LIB_LOOPS_LOWERAFFINE_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

/// Lowers each affine operation in `scope`, that of a `Draft`, for which
/// `isForced` holds, or that has an operand which is no valid dimension or
/// symbol, or no longer is one. It uses the patterns of `--lower-affine`, and
/// keeps the attributes. After an obstacle, only some are lowered.
std::optional<Obstacle>
lowerAffineOps(mlir::RewriterBase &rewriter, mlir::Operation *scope,
               llvm::function_ref<bool(mlir::Operation *)> isForced = nullptr);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_LOOPS_LOWERAFFINE_H
