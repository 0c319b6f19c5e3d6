// Compares two runs by what the world outside a function can see.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_COMPARISON_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_COMPARISON_H

#include "Validate/Interpret/Interpreter.h"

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
  /// The name of the buffer and the position, if the content of a cell differs.
  std::optional<std::pair<std::string, int64_t>> cell = std::nullopt;
  /// One side leaks or frees a buffer, and the other does not.
  bool isAboutFreeing = false;
  std::optional<Race> race = std::nullopt;
};

/// Runs both functions on `inputs`, and compares their external calls, their
/// results and the memory that the caller sees. They must have the same type;
/// one of them may be detached. Takes the operations executed off `steps`.
RunComparison compareRuns(mlir::FunctionOpInterface before,
                          mlir::FunctionOpInterface after, const Inputs &inputs,
                          bool followCalls, uint64_t &steps);

/// The same for runs that are over.
RunComparison compareRuns(const Run &before, const Run &after);

/// The options under which `compareRuns` runs both functions.
RunOptions getRunOptions(mlir::FunctionOpInterface before,
                         mlir::FunctionOpInterface after, bool followCalls);

/// "a call of @f", "the return", or the name of the operation.
std::string describeEvent(mlir::Operation *op);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_COMPARISON_H
