// Explains a difference between two runs: where they part, and which guard or
// bound is to blame.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_DIAGNOSIS_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_DIAGNOSIS_H

#include "Validate/Interpret/Interpreter.h"
#include "Validate/Verdict/Verdict.h"

namespace polyperfect::validate {

/// Sets the parting and the culprit of `example`, as far as they can be found.
/// The two functions must differ on `inputs`.
void diagnose(mlir::FunctionOpInterface before, mlir::FunctionOpInterface after,
              const Inputs &inputs, const ValidationOptions &options,
              Counterexample &example);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_DIAGNOSIS_H
