#include "Driver/Session.h"

#include "Driver/Diagnostics.h"
#include "Driver/ScopNames.h"
#include "Exchange/AnswerFile.h"
#include "Report/Describe.h"

#include "Emit/LoopAttributes.h"
#include "Validate/AssumedSizes.h"
#include "Validate/Callers.h"

using namespace mlir;
using namespace polyperfect;

/// Records hold their plans, so only so many are kept at a time.
static constexpr size_t kFunctionsPerBatch = 64;

Session::Session(PerfectionOptions options,
                 std::unique_ptr<const Target> target)
    : options(std::move(options)), target(std::move(target)),
      consumer(this->target ? this->target->getConsumer() : poly::Consumer()) {}

LogicalResult Session::open(MLIRContext *context) {
  // `run` reports a conflict, since it has a place for the error.
  if (findConflict(options, consumer))
    return success();
  if (failed(
          readTarget(options, consumer, UnknownLoc::get(context), described)))
    return failure();
  if (described) {
    targetFile =
        claimFile({options.target, "the target", /*isWritten=*/false}, context);
    if (!targetFile)
      return failure();
  }
  if (hasScheduleFile(options)) {
    scheduleFile = claimSchedules(options.schedule, context);
    if (!scheduleFile)
      return failure();
  }
  if (poly::isAnswerFile(options.guards)) {
    answerFile = claimFile(
        {options.guards, "the guard answers", /*isWritten=*/false}, context);
    if (answerFile)
      answers =
          readGuardAnswers(options.guards, options.maxOperations, context);
    if (!answers)
      return failure();
  }
  if (options.report.empty() && options.exportGuards.empty())
    return success();
  report = report::ReportFile::open(
      options.report, options.exportGuards,
      poly::findGuardMethod(options.guards, answers.get()).baseline, context);
  return success(report != nullptr);
}

static report::Function takeReport(FunctionRecord &record) {
  report::Function function;
  function.name = record.function.getName().str();
  function.place = report::toPlace(record.function.getLoc());
  function.failed = record.hasFailed() || record.isUndone;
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

static bool mayAskForProof(Operation *module) {
  auto visit = [](LoopLikeOpInterface loop) {
    auto text = loop->getAttrOfType<StringAttr>(kOptionsAttribute);
    return text && text.strref().contains("validate") ? WalkResult::interrupt()
                                                      : WalkResult::advance();
  };
  return module->walk(visit).wasInterrupted();
}

LogicalResult Session::run(Operation *op, bool isWhole, bool &hasChanged) {
  if (std::optional<std::string> conflict = findConflict(options, consumer))
    return emitError(op->getLoc(), *conflict);
  Resolver resolver(op, options);
  if (failed(resolver.assumptions.check()))
    return failure();
  resolver.consumer = consumer;
  resolver.answers = answers.get();
  resolver.described = described;
  if (options.validate || mayAskForProof(op)) {
    if (!isa<FunctionOpInterface>(op))
      resolver.callers = std::make_shared<Callers>(op);
    FailureOr<AssumedSizes> sizes = AssumedSizes::read(op, options.assume, {});
    if (failed(sizes))
      return failure();
    resolver.provedSizes = std::make_shared<AssumedSizes>(std::move(*sizes));
  }
  if (hasScheduleFile(options) && failed(schedules.import(op, resolver)))
    return failure();
  SmallVector<FunctionOpInterface> functions = findFunctions(op);
  // Others may share values with their surroundings, and so with each other.
  bool areIsolated = llvm::all_of(functions, [](Operation *function) {
    return function->hasTrait<OpTrait::IsIsolatedFromAbove>();
  });
  size_t batchSize = areIsolated ? kFunctionsPerBatch : 1;

  FunctionRecord outside = explainLoopsOutsideFunctions(op, resolver);
  bool hasFailed = outside.hasFailed();
  diagnose(outside);
  std::vector<report::Function> reports;
  for (size_t first = 0; first < functions.size(); first += batchSize) {
    std::vector<FunctionRecord> records = perfectFunctions(
        ArrayRef(functions).drop_front(first).take_front(batchSize), resolver,
        target.get(), plans, /*describes=*/report != nullptr);
    for (FunctionRecord &record : records) {
      hasFailed |= record.hasFailed();
      hasChanged |= record.changed;
      if (report && !record.function.isExternal())
        reports.push_back(takeReport(record));
      diagnose(record);
    }
  }
  if (report)
    hasFailed |= failed(report->add(op, std::move(reports), isWhole));
  return failure(hasFailed);
}
