// The search, with the target and the defaults for an HLS tool.
#include "Driver/PassBase.h"
#include "Targets/Hls/Pipelines.h"
#include "polyperfect/Passes.h"

namespace polyperfect {
#define GEN_PASS_DEF_PERFECTFORHLS
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace polyperfect;

namespace {

struct HlsTarget : Target {
  poly::Consumer getConsumer() const override {
    poly::Consumer consumer;
    consumer.machine = poly::Machine::Kind::Hls;
    return consumer;
  }

  void finish(FunctionOpInterface function,
              const Resolver &resolver) const override {
    hls::recordFacts(function, resolver);
  }
};

struct HlsPass
    : PerfectionPassBase<polyperfect::impl::PerfectForHlsBase<HlsPass>> {
  explicit HlsPass(const PerfectForHlsOptions &values = {})
      : PerfectionPassBase(values) {}

  std::unique_ptr<const Target> makeTarget() const override {
    return std::make_unique<HlsTarget>();
  }
};

} // namespace

std::unique_ptr<Pass>
polyperfect::createPerfectForHls(const PerfectForHlsOptions &options) {
  return std::make_unique<HlsPass>(options);
}
