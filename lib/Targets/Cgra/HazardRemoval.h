#ifndef POLYPERFECT_LIB_TARGETS_CGRA_HAZARDREMOVAL_H
#define POLYPERFECT_LIB_TARGETS_CGRA_HAZARDREMOVAL_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Replaces the perfect nest at `root` by the cheapest form of it, with
/// registers or with padding, in which no dependence between iterations is
/// shorter than the pipeline, and returns its root. If there is no such form,
/// the hazards stay.
///
/// `finish` makes the last changes to a form. They may lengthen its paths, so
/// each form is judged after them.
mlir::affine::AffineForOp removeMemoryHazards(
    mlir::RewriterBase &rewriter, mlir::affine::AffineForOp root,
    const NestRequest &request,
    llvm::function_ref<void(llvm::ArrayRef<mlir::affine::AffineForOp>)> finish);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_HAZARDREMOVAL_H
