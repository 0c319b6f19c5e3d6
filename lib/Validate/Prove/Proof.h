#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_PROOF_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_PROOF_H

#include "Validate/Verdict/Verdict.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

namespace polyperfect::validate {

struct ProofResult {
  /// Proved or unknown.
  Verdict verdict;
  /// Small values of integer arguments, by position, for which the proof fails.
  std::map<unsigned, int64_t> suspect;
  /// All the sizes (Sizes.h) at which it meets that obstacle, if known.
  std::optional<std::string> failing = std::nullopt;
  /// The integer arguments that bounds, guards or subscripts depend on.
  std::vector<unsigned> sizeArguments = {};
  bool isOverBudget = false;
  /// Outside these sizes, the original is probably undefined.
  std::string defined = {};
};

bool areIdentical(mlir::Operation *before, mlir::Operation *after);

/// Tries to prove that `after` refines `before`. They must have the same type.
/// Either may be a detached copy, if `options.home` is set.
ProofResult prove(mlir::FunctionOpInterface before,
                  mlir::FunctionOpInterface after,
                  const ValidationOptions &options);

/// For each of `calls` in `caller`, sizes (Sizes.h) that hold all it passes.
std::vector<std::string>
findPassedSizes(mlir::FunctionOpInterface caller,

                llvm::ArrayRef<mlir::Operation *> calls,
                const ValidationOptions &options);

/// A value that must lie from `least` to `most` whenever `op` runs.
struct CallBound {
  mlir::Operation *op;
  mlir::Value value;
  int64_t least, most;
  /// The reason to give if it may not.
  std::string complaint;
};

/// Tries to prove that `caller` keeps all these bounds. It may need bounds on
/// its own arguments for that.
Verdict proveBounds(mlir::FunctionOpInterface caller,
                    llvm::ArrayRef<CallBound> calls,
                    const ValidationOptions &options);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_PROOF_H
