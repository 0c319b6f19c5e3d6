// Finds the values that may be poison. What comes from outside the module is
// taken not to be.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_POISON_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_POISON_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/IR/Value.h"

namespace polyperfect::validate {

/// Follows `value` back through operations, memory and calls. `options` are
/// those of its function.
bool mayBePoison(mlir::Value value, const ValidationOptions &options);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_POISON_H
