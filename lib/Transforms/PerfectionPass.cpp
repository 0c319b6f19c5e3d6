#include "Report/ReportFile.h"
#include "Transforms/PerfectModule.h"
#include "polyhedral/Plan.h"
#include "polyperfect/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace polyperfect {
#define GEN_PASS_DEF_AFFINELOOPPERFECTION
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace polyperfect;

namespace {

class PerfectionPass
    : public polyperfect::impl::AffineLoopPerfectionBase<PerfectionPass> {
public:
  using Base::Base;

  /// A report that cannot be written stops the pipeline before it starts.
  mlir::LogicalResult initialize(mlir::MLIRContext *context) override {
    if (report.empty() || findConflict(getOptions()))
      return mlir::success();
    reportFile = report::ReportFile::open(report, context);
    return mlir::success(reportFile != nullptr);
  }

  void runOnOperation() override {
    bool hasChanged = false;
    if (failed(perfectModule(getOperation(), getOptions(), *plans, hasChanged,
                             reportFile.get())))
      signalPassFailure();
    else if (!hasChanged)
      markAllAnalysesPreserved();
  }

private:
  PerfectionOptions getOptions() const {
    return {emptyLoops,    carry,        siblings,     statements, bounds,
            guards,        guardOp,      distinctArgs, validate,   strict,
            maxOperations, dumpSchedule, report};
  }

  /// The copies of the pass, one for each thread, share these.
  std::shared_ptr<poly::PlanCache> plans = std::make_shared<poly::PlanCache>();
  std::shared_ptr<report::ReportFile> reportFile;
};

} // namespace
