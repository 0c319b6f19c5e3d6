// Turns a counterexample into a program that shows it without the validator.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_REPRODUCER_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_REPRODUCER_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/Error.h"

namespace polyperfect {

/// A module with both functions, their inputs, and a `@main` that runs each and
/// prints what it does. Its first lines give the command that runs it. Fails if
/// an input cannot be written down. `verdict` must be a refutation.
llvm::Expected<std::string> makeReproducer(mlir::FunctionOpInterface before,
                                           mlir::FunctionOpInterface after,
                                           const Verdict &verdict,
                                           uint64_t maxSteps);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_REPRODUCER_H
