// Which guarded loads and stores of a band may run in all its iterations. The
// rule is that of Analysis/Speculation.h; this finds the proofs that it needs.
#ifndef POLYPERFECT_LIB_FORMS_SAFEACCESSES_H
#define POLYPERFECT_LIB_FORMS_SAFEACCESSES_H

#include "Forms/BandModel.h"

namespace polyperfect {

/// Whether the load or store `op` in the body of `loop` has a defined address
/// in every iteration, once the total operations have left their guards.
bool hasTotalAddress(mlir::Operation *op, mlir::affine::AffineForOp loop);

/// The guarded loads of `band` that stay within a live buffer in every
/// iteration. With `includesStores`, also the stores to cells that the band
/// writes anyway, or that nothing else can see.
llvm::DenseSet<mlir::Operation *> findSafeAccesses(BandModel &band,
                                                   bool includesStores);

/// Takes those loads out of `safe` that follow a store of their cell in the
/// last loop only if they lose their guards. A pipeline would wait for it.
void keepGuardsThatOrder(BandModel &band,
                         llvm::DenseSet<mlir::Operation *> &safe);

/// Makes `access`, one of those, promise no more than holds in the iterations
/// in which it did not run.
void weakenPromises(const BandModel &band, const BandAccess &access);

/// Whether one store can make the promises that `a` and `b` have in common.
bool canShareAttributes(mlir::Operation *a, mlir::Operation *b);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_SAFEACCESSES_H
