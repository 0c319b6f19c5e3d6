#ifndef POLYPERFECT_LIB_DRIVER_PERFECTFUNCTION_H
#define POLYPERFECT_LIB_DRIVER_PERFECTFUNCTION_H

#include "Driver/PerfectNest.h"
#include "Driver/Target.h"
#include "Report/Report.h"
#include "Validate/Validator.h"

namespace polyperfect {

/// A nest's outcome, with what is still needed once its loops are gone.
struct NestRecord : Outcome {
  mlir::Location location;
  NestRequest request;
};

/// What became of one function.
struct FunctionRecord {
  /// Null for the loops that are in no function.
  mlir::FunctionOpInterface function;
  /// In the order of the worklist. Their loops may have been replaced since.
  std::vector<NestRecord> nests = {};
  /// A bad attribute, because of which nothing was tried.
  std::optional<Obstacle> error = std::nullopt;
  /// Those of the target's steps, and those on the function as a whole.
  std::vector<mlir::Diagnostic> diagnostics = {};
  /// Set if the function changed and `validate` is on.
  std::optional<Verdict> verdict = std::nullopt;
  /// Filled if the nests were to be described.
  std::vector<report::Nest> reports = {};
  bool changed = false;
  /// Whether the function got its old body back, after a failure or a warning.
  bool isUndone = false;

  /// If so, the function is as it was.
  bool hasFailed() const;
};

/// One transaction for each of `functions`, which are at least one and share no
/// value: prepares it for `target`, if there is one, perfects all its nests,
/// finishes them, adds its kernels to the module and validates the result. The
/// rewriting and the validating each run in parallel. It emits no diagnostic.
std::vector<FunctionRecord>
perfectFunctions(llvm::ArrayRef<mlir::FunctionOpInterface> functions,
                 const Resolver &resolver, const Target *target,
                 poly::PlanCache &plans, bool describes);

/// Gives an obstacle to each nest in `op` that is in no function and lacks the
/// shape that the options ask for. Changes no IR.
FunctionRecord explainLoopsOutsideFunctions(mlir::Operation *op,
                                            const Resolver &resolver);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_PERFECTFUNCTION_H
