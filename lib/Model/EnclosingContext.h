#ifndef POLYPERFECT_LIB_MODEL_ENCLOSINGCONTEXT_H
#define POLYPERFECT_LIB_MODEL_ENCLOSINGCONTEXT_H

#include "Model/AffineReader.h"
#include "polyhedral/Model/Scop.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

/// The bounds and the step of `loop`. A side that cannot be read is empty.
poly::Loop readRange(mlir::affine::AffineForOp loop, AffineReader &reader);

/// Adds the affine loops and conditions around `root` to `scop`, as far out as
/// the anchor of `reader`. Binds the counters of those loops and returns them.
llvm::SmallVector<mlir::Value> readEnclosingContext(mlir::Operation *root,
                                                    AffineReader &reader,
                                                    poly::Scop &scop);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_ENCLOSINGCONTEXT_H
