// The search, with the target and the defaults for a processor.
#include "Driver/PassBase.h"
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
