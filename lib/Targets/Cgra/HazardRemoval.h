#ifndef POLYPERFECT_LIB_TARGETS_CGRA_HAZARDREMOVAL_H
#define POLYPERFECT_LIB_TARGETS_CGRA_HAZARDREMOVAL_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Replaces the loops of `band` by the cheapest form of them, with registers or
/// with padding, in which no dependence between iterations is shorter than the
/// pipeline. If there is no such form, the hazards stay.
///
/// `finish` makes the last changes to a form. They may lengthen its paths, so
/// each form is judged after them.
void removeMemoryHazards(
    mlir::RewriterBase &rewriter, ModelledBand &band,
    llvm::function_ref<void(llvm::ArrayRef<mlir::affine::AffineForOp>)> finish);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_HAZARDREMOVAL_H
