// The forms that `carry` and `guard-op` choose. Carrying is planned on the
// model (polyhedral/Stages/Carry.h); guards are converted once they are
// written.
#ifndef POLYPERFECT_LIB_FORMS_FORMS_H
#define POLYPERFECT_LIB_FORMS_FORMS_H

#include "NestRequest.h"
#include "polyperfect/Perfection.h"

namespace polyperfect {

/// The first loop of the perfect `band` with an `iter_arg` that `request` do
/// not allow, or null. Such a band needs a plan. A value that no memref can
/// hold is always allowed.
mlir::affine::AffineForOp
findUnwantedIterArgs(llvm::ArrayRef<mlir::affine::AffineForOp> band,
                     const NestRequest &request);

/// Why the nest at `root`, as it was emitted, still has such an `iter_arg`.
std::optional<Obstacle> checkCarry(mlir::affine::AffineForOp root,
                                   const NestRequest &request);

/// The perfectly nested loops from `root` on, down to the first that is
/// skipped.
llvm::SmallVector<mlir::affine::AffineForOp>
getUnskippedBand(mlir::affine::AffineForOp root);

/// Writes the guards in the perfect nest at `root` as `request.guardOp` says,
/// and returns whether that changed anything. No loop is replaced, and those
/// inside the band's body are left alone. A second call changes nothing.
bool applyGuardOp(mlir::RewriterBase &rewriter, mlir::affine::AffineForOp root,
                  const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_FORMS_H
