// Decides whether a transformed function computes what the original did.
// docs/validation.md says what each answer means and what it assumes.
#ifndef POLYPERFECT_LIB_VALIDATE_VALIDATOR_H
#define POLYPERFECT_LIB_VALIDATE_VALIDATOR_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect {

/// The first attribute in which two operations differ, but for our own options.
std::optional<std::string> findDifferingAttribute(mlir::Operation *before,
                                                  mlir::Operation *after);

/// Whether `after` does what `before` does, on every input on which `before` is
/// defined and that keeps the bounds of the verdict. Both must verify and have
/// a body. `before` may be a detached clone: its symbols are then looked up
/// from `after`. The dialects of `loadDialects` (Normalize.h) must be loaded.
/// Changes no IR, and may run on several threads at once.
Verdict validateFunction(mlir::FunctionOpInterface before,
                         mlir::FunctionOpInterface after,
                         const ValidationOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_VALIDATOR_H
