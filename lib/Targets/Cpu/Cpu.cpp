// The search, with the target and the defaults for a processor.
#include "Driver/PassBase.h"
#include "Targets/Cpu/InvariantLoads.h"
#include "Targets/Finishing.h"
#include "polyperfect/Passes.h"

namespace polyperfect {
#define GEN_PASS_DEF_PERFECTFORCPU
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace polyperfect;

namespace {

struct CpuTarget : Target {
  poly::Consumer getConsumer() const override {
    poly::Consumer consumer;
    consumer.machine = poly::Machine::Kind::Cpu;
    return consumer;
  }

  void finish(FunctionOpInterface function,
              const Resolver &resolver) const override {
    IRRewriter rewriter(function.getContext());
    SmallVector<affine::AffineForOp> leaves;
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto loop = dyn_cast<affine::AffineForOp>(op);
          loop && !isSkipped(loop) && findChildLoops(loop).empty())
        leaves.push_back(loop);
      return isSkipped(op) ? WalkResult::skip() : WalkResult::advance();
    });
    for (affine::AffineForOp loop : leaves) {
      NestRequest request = resolveNest(loop, resolver);
      if (request.keepsForks)
        finishWithinBudget(loop, request, [&] {
          hoistInvariantLoads(rewriter, loop, request);
        });
    }
  }
};

struct CpuPass
    : PerfectionPassBase<polyperfect::impl::PerfectForCpuBase<CpuPass>> {
  explicit CpuPass(const PerfectForCpuOptions &values = {})
      : PerfectionPassBase(values) {}

  std::unique_ptr<const Target> makeTarget() const override {
    return std::make_unique<CpuTarget>();
  }
};

} // namespace

std::unique_ptr<Pass>
polyperfect::createPerfectForCpu(const PerfectForCpuOptions &options) {
  return std::make_unique<CpuPass>(options);
}
