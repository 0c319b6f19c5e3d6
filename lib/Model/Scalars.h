// What the type of a value means for the ways to carry it.
#ifndef POLYPERFECT_LIB_MODEL_SCALARS_H
#define POLYPERFECT_LIB_MODEL_SCALARS_H

#include "polyhedral/Model/Scop.h"

#include "mlir/IR/Operation.h"

namespace polyperfect {

/// Whether `carry` may move a value of `type` from `iter_args` to memory. A
/// token or a tensor stays, and so does a memref, which deallocation would lose
/// sight of.
bool fitsInMemory(mlir::Type type);

/// Sets `fitsInMemory`, `isTensor` and `bytes` for a scalar of `type` in
/// `nest`.
void describeScalar(poly::Storage &storage, mlir::Type type,
                    mlir::Operation *nest);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_SCALARS_H
