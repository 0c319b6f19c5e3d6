#ifndef POLYPERFECT_LIB_RAISE_LOWERAFFINE_H
#define POLYPERFECT_LIB_RAISE_LOWERAFFINE_H

#include "Model/NestModel.h"

namespace polyperfect {

/// Lowers each affine operation in `scope`, that of a `Draft`, that has an
/// operand which is no valid dimension or symbol, or no longer is one. It uses
/// the patterns of `--lower-affine`, and keeps the attributes. Throws an
/// `Obstacle`, after which only some are lowered.
///
/// The loops and branches in `forced` are lowered in any case, and each entry
/// becomes the operation that takes its place.
void lowerAffineOps(mlir::RewriterBase &rewriter, mlir::Operation *scope,
                    llvm::MutableArrayRef<mlir::Operation *> forced = {});

/// Tells the planner which parameters of `model`, that of a nest in `scope`,
/// will be no valid symbols.
void findNonAffineParameters(NestModel &model, mlir::Operation *scope);

/// `lowerAffineOps` for perfect nests, which stay perfect: the bounds of a loop
/// are computed before its nest.
void lowerPerfectNests(mlir::RewriterBase &rewriter, mlir::Operation *scope,
                       const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_LOWERAFFINE_H
