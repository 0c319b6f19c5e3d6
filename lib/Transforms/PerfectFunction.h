#ifndef POLYPERFECT_LIB_TRANSFORMS_PERFECTFUNCTION_H
#define POLYPERFECT_LIB_TRANSFORMS_PERFECTFUNCTION_H

#include "Report/Report.h"
#include "Transforms/ImportSchedules.h"
#include "Transforms/PerfectItem.h"
#include "Validate/Validator.h"

namespace polyperfect {

/// A nest's outcome, with what is still needed once its loops are gone.
struct NestRecord : ItemOutcome {
  mlir::Location location;
  PerfectionOptions options;
};

/// What became of one function.
struct FunctionRecord {
  /// Null for the loops that are in no function.
  mlir::FunctionOpInterface function;
  /// In the order of the worklist. Their loops may have been replaced since.
  std::vector<NestRecord> nests;
  /// A bad attribute, because of which nothing was tried.
  std::optional<Obstacle> error;
  /// Set if the function changed and `validate` is on.
  std::optional<Verdict> verdict;
  /// Filled if `report` is set.
  std::vector<report::Nest> reports;

  bool hasChanged() const;
  /// If so, the function is as it was.
  bool hasFailed() const;
};

/// Perfects all nests in `function`. It emits no diagnostic and touches nothing
/// outside the function, so functions can be done in parallel.
FunctionRecord perfectFunction(mlir::FunctionOpInterface function,
                               const PerfectionOptions &options,
                               poly::PlanCache &plans,
                               const ImportedSchedules &schedules);

/// Gives an obstacle to each nest in `op` that is in no function and lacks the
/// shape that the options ask for. Changes no IR.
FunctionRecord explainLoopsOutsideFunctions(mlir::Operation *op,
                                            const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PERFECTFUNCTION_H
