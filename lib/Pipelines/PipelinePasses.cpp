#include "polyperfect/Passes.h"

#include "Pipelines/Driver.h"
#include "Pipelines/Pipelines.h"
#include "Report/ReportFile.h"
#include "polyhedral/Plan.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace polyperfect {
#define GEN_PASS_DEF_PERFECTFORCGRA
#define GEN_PASS_DEF_PERFECTFORTILING
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace polyperfect;
using mlir::FunctionOpInterface;
using mlir::LogicalResult;

namespace {

template <typename Base>
class PipelinePass : public Base {
public:
  using Base::Base;

  LogicalResult initialize(mlir::MLIRContext *context) override {
    if (this->report.empty() || findConflict(getOptions()))
      return mlir::success();
    reportFile = report::ReportFile::open(this->report, context);
    return mlir::success(reportFile != nullptr);
  }

protected:
  PerfectionOptions getOptions() const {
    return {this->emptyLoops, this->carry,         this->siblings,
            this->statements, this->bounds,        this->guards,
            this->guardOp,    this->distinctArgs,  this->validate,
            this->strict,     this->maxOperations, this->dumpSchedule,
            this->report};
  }

  void runSteps(llvm::function_ref<void(FunctionOpInterface)> prepare,
                llvm::function_ref<LogicalResult(FunctionOpInterface)> finish) {
    if (failed(runPipeline(this->getOperation(), getOptions(), *plans,
                           reportFile.get(), prepare, finish)))
      this->signalPassFailure();
  }

private:
  /// The copies of the pass, one for each thread, share these.
  std::shared_ptr<poly::PlanCache> plans = std::make_shared<poly::PlanCache>();
  std::shared_ptr<report::ReportFile> reportFile;
};

struct CgraPass
    : PipelinePass<polyperfect::impl::PerfectForCgraBase<CgraPass>> {
  using PipelinePass::PipelinePass;

  void runOnOperation() override {
    runSteps(prepareForCgra, [&](FunctionOpInterface function) {
      return finishForCgra(function, getOptions());
    });
  }
};

struct TilingPass
    : PipelinePass<polyperfect::impl::PerfectForTilingBase<TilingPass>> {
  using PipelinePass::PipelinePass;

  void runOnOperation() override {
    runSteps(/*prepare=*/nullptr, [&](FunctionOpInterface function) {
      finishForTiling(function, getOptions(), fence);
      return mlir::success();
    });
  }
};

} // namespace
