#include "polyperfect/Passes.h"

#include "Pipelines/Driver.h"
#include "Pipelines/Pipelines.h"
#include "Transforms/PassBase.h"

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
struct PipelinePass : PerfectionPassBase<Base> {
  using PerfectionPassBase<Base>::PerfectionPassBase;

  void runSteps(const PerfectionOptions &options,
                llvm::function_ref<void(FunctionOpInterface)> prepare,
                llvm::function_ref<LogicalResult(FunctionOpInterface)> finish) {
    if (failed(runPipeline(this->getOperation(), options, *this->state, prepare,
                           finish)))
      this->signalPassFailure();
  }
};

struct CgraPass
    : PipelinePass<polyperfect::impl::PerfectForCgraBase<CgraPass>> {
  using PipelinePass::PipelinePass;

  void runOnOperation() override {
    PerfectionOptions options = getOptions();
    options.memoryHazards = memoryHazards;
    runSteps(options, prepareForCgra, [&](FunctionOpInterface function) {
      return finishForCgra(function, options);
    });
  }
};

struct TilingPass
    : PipelinePass<polyperfect::impl::PerfectForTilingBase<TilingPass>> {
  using PipelinePass::PipelinePass;

  void runOnOperation() override {
    runSteps(getOptions(), /*prepare=*/nullptr,
             [&](FunctionOpInterface function) {
               finishForTiling(function, getOptions(), fence);
               return mlir::success();
             });
  }
};

} // namespace
