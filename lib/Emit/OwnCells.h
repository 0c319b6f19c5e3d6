#ifndef POLYPERFECT_LIB_EMIT_OWNCELLS_H
#define POLYPERFECT_LIB_EMIT_OWNCELLS_H

#include "Model/NestModel.h"

namespace polyperfect {

/// Gives `nests`, which replace the nest of `model`, their own copy of each
/// local scalar that is private there and that other code uses too.
///
/// Under guards it no longer shows that each load follows a store. So without a
/// copy, the scalar would not be private in the nests that are perfected later,
/// and they would have dependences that their input lacks.
void separateCells(mlir::RewriterBase &rewriter, const NestModel &model,
                   llvm::ArrayRef<mlir::affine::AffineForOp> nests);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_OWNCELLS_H
