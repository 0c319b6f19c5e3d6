#include "Transforms/PerfectModule.h"

#include "Report/Describe.h"
#include "Transforms/Diagnostics.h"
#include "Transforms/PassState.h"
#include "Transforms/ScopNames.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace polyperfect;

/// Records hold their plans, so only so many are kept at a time.
static constexpr size_t kFunctionsPerBatch = 64;

static report::Function takeReport(FunctionRecord &record) {
  report::Function function;
  function.name = record.function.getName().str();
  function.place = report::toPlace(record.function.getLoc());
  function.failed = record.hasFailed();
  if (record.error)
    function.error = {report::toPlace(record.error->location),
                      record.error->reason};
  if (record.verdict) {
    function.verdict = getName(record.verdict->answer).str();
    function.verdictReason = explain(*record.verdict);
  }
  function.nests = std::move(record.reports);
  return function;
}

/// An exception must not leave a thread of the pool, which would drop it. One
/// that comes this far is from the rewriting, so the pass has to fail.
static FunctionRecord tryFunction(FunctionOpInterface function,
                                  const PerfectionOptions &options,
                                  PassState &state,
                                  const ImportedSchedules &schedules) try {
  return perfectFunction(function, options, state.plans, schedules);
} catch (const std::exception &error) {
  FunctionRecord record;
  record.function = function;
  record.error = {function.getLoc(), poly::describeInternalError(error)};
  return record;
}

LogicalResult polyperfect::perfectModule(Operation *op,
                                         const PerfectionOptions &given,
                                         PassState &state, bool &hasChanged) {
  PerfectionOptions options = given;
  options.guardAnswers = state.guardAnswers;
  if (std::optional<std::string> conflict = findConflict(options))
    return emitError(op->getLoc(), *conflict);
  FailureOr<ImportedSchedules> schedules =
      hasScheduleFile(options) ? state.schedules.import(op, options)
                               : ImportedSchedules();
  if (failed(schedules))
    return failure();
  SmallVector<FunctionOpInterface> functions = findFunctions(op);
  // Others may share values with their surroundings, and so with each other.
  bool areIsolated = llvm::all_of(functions, [](Operation *function) {
    return function->hasTrait<OpTrait::IsIsolatedFromAbove>();
  });
  size_t batchSize = areIsolated ? kFunctionsPerBatch : 1;

  FunctionRecord outside = explainLoopsOutsideFunctions(op, options);
  diagnose(outside);
  bool hasFailed = outside.hasFailed();
  std::vector<report::Function> reports;
  for (size_t first = 0; first < functions.size(); first += batchSize) {
    std::vector<FunctionRecord> records(
        std::min(batchSize, functions.size() - first));
    parallelFor(op->getContext(), 0, records.size(), [&](size_t k) {
      records[k] =
          tryFunction(functions[first + k], options, state, *schedules);
    });
    for (FunctionRecord &record : records) {
      diagnose(record);
      hasFailed |= record.hasFailed();
      hasChanged |= record.hasChanged();
      if (report::isWanted(options) && !record.function.isExternal())
        reports.push_back(takeReport(record));
    }
  }
  if (state.report)
    hasFailed |=
        failed(state.isInPassManager
                   ? state.report->add(op, std::move(reports))
                   : state.report->write(op->getContext(), std::move(reports)));
  return failure(hasFailed);
}
