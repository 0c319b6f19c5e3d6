#ifndef POLYPERFECT_LIB_LEGALITY_TRAPS_H
#define POLYPERFECT_LIB_LEGALITY_TRAPS_H

#include "mlir/IR/Operation.h"

namespace polyperfect::legality {

/// Whether `op` itself, apart from its regions, may trap when the operands that
/// `isWrong` picks have other values than they should. If it picks none, `op`
/// may run where it should not.
bool mayTrap(mlir::Operation *op,
             llvm::function_ref<bool(mlir::Value)> isWrong);

} // namespace polyperfect::legality

#endif // POLYPERFECT_LIB_LEGALITY_TRAPS_H
