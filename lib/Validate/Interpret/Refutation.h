// Looks for inputs on which two functions differ, by running both.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_REFUTATION_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_REFUTATION_H

#include "Validate/Interpret/Interpreter.h"
#include "Validate/Validator.h"

namespace polyperfect::validate {

struct RunComparison {
  enum class Outcome : uint8_t {
    Same,
    Different,
    /// The first function is undefined on the inputs, or a run was abandoned.
    Inconclusive,
  };
  Outcome outcome = Outcome::Same;
  /// The first difference, or why the comparison is inconclusive.
  std::string detail;
  /// The operations that `detail` speaks of; either may be null.
  mlir::Operation *beforeOp = nullptr, *afterOp = nullptr;
};

/// Runs both functions on `inputs`, and compares their external calls, their
/// results and the memory that the caller sees. They must have the same type;
/// one of them may be detached. Takes the operations executed off `steps`.
RunComparison compareRuns(mlir::FunctionOpInterface before,
                          mlir::FunctionOpInterface after, const Inputs &inputs,
                          bool followCalls, uint64_t &steps);

/// Tries the integer arguments in `suspect`, then a fixed series of small ones.
/// Returns a refutation, if a pair of runs differs.
std::optional<Verdict> refute(mlir::FunctionOpInterface before,
                              mlir::FunctionOpInterface after,
                              const std::map<unsigned, int64_t> &suspect,
                              const ValidationOptions &options);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_REFUTATION_H
