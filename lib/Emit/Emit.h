#ifndef POLYPERFECT_LIB_EMIT_EMIT_H
#define POLYPERFECT_LIB_EMIT_EMIT_H

#include "Model/NestModel.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// Replaces the nest of `model` by the perfect nests of `plan`, and returns
/// their outermost loops. It cannot fail. With `hasPlainBounds`, each bound is
/// written as a constant or as one symbol.
llvm::SmallVector<mlir::affine::AffineForOp> emit(mlir::RewriterBase &rewriter,
                                                  const NestModel &model,
                                                  const poly::Plan &plan,
                                                  bool hasPlainBounds);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_EMIT_H
