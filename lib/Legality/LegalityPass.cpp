#include "polyperfect/Passes.h"

#include "Driver/ImportSchedules.h"
#include "Driver/ScopNames.h"
#include "Files/GatheredFile.h"
#include "Legality/SinkingCheck.h"
#include "Model/Imperfections.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace polyperfect {
#define GEN_PASS_DEF_AFFINEPERFECTIONLEGALITY
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace polyperfect;

namespace {

struct LegalityPass
    : polyperfect::impl::AffinePerfectionLegalityBase<LegalityPass> {
  using AffinePerfectionLegalityBase::AffinePerfectionLegalityBase;

  LogicalResult initialize(MLIRContext *context) override {
    if (!scheduleFile.empty()) {
      claim = claimSchedules(scheduleFile, context);
      if (!claim)
        return failure();
    }
    if (reportFile.empty())
      return success();
    if (!poly::isJsonFile(reportFile))
      return emitError(UnknownLoc::get(context))
             << "the name of the report, '" << reportFile
             << "', must end in .json";
    report.reset(); // It may still claim the file.
    report = GatheredFile<std::string>::open({reportFile, "the report"},
                                             printLegalityFile, context);
    return success(report != nullptr);
  }

  void runOnOperation() override {
    markAllAnalysesPreserved();
    Operation *op = getOperation();
    std::vector<LegalityVerdict> verdicts;
    bool hasFailed = failed(judge(verdicts));
    if (report && hasFailed && verdicts.empty()) {
      // An empty list would look like the absence of faults.
      report->abandon();
    } else if (report) {
      std::vector<std::string> entries(verdicts.size());
      llvm::transform(verdicts, entries.begin(), printLegalityEntry);
      hasFailed |= failed(
          report->add(op, std::move(entries), /*isWhole=*/!op->getParentOp()));
    }
    if (hasFailed)
      signalPassFailure();
  }

  LogicalResult judge(std::vector<LegalityVerdict> &verdicts) {
    Operation *op = getOperation();
    if (maxOperations == 0)
      return emitError(op->getLoc(),
                       "option 'max-operations' must be positive");
    PerfectionOptions options;
    options.distinctArgs = distinctArgs;
    options.assume = assume;
    options.maxOperations = maxOperations;
    options.loops = LoopKinds::Affine;
    if (!scheduleFile.empty())
      options.schedule = scheduleFile;
    Resolver resolver(op, options);
    if (failed(resolver.assumptions.check()))
      return failure();
    for (FunctionOpInterface function : findFunctions(op))
      if (!findChildLoops(function).empty())
        resolver.assumptions.explain(function);
    if (!scheduleFile.empty())
      return importer->import(op, resolver, &verdicts);
    judgeSinking(resolver, verdicts);
    return success();
  }

  void judgeSinking(const Resolver &resolver,
                    std::vector<LegalityVerdict> &verdicts) {
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto function = dyn_cast<FunctionOpInterface>(op)) {
        for (LegalityVerdict &verdict : legality::checkSinking(
                 function, resolver.resolve(function, resolver.options),
                 /*wantsSets=*/report != nullptr)) {
          verdict.function = getQualifiedName(function);
          verdicts.push_back(std::move(verdict));
        }
      } else if (!isLoop(op)) {
        return WalkResult::advance();
      } else if (!hasFinalShape(op, NestRequest(resolver.options))) {
        verdicts.push_back(
            legality::cannotTell(op->getLoc(), "the nest is in no function"));
        emitRemark(op->getLoc(), verdicts.back().message);
      }
      return WalkResult::skip();
    });
  }

  /// The copies of the pass, one for each thread, share these.
  std::shared_ptr<ScheduleImporter> importer =
      std::make_shared<ScheduleImporter>();
  std::shared_ptr<GatheredFile<std::string>> report;
  FileClaim claim;
};

} // namespace
