#include "Driver/PassBase.h"

namespace polyperfect {
#define GEN_PASS_DEF_AFFINELOOPPERFECTION
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace polyperfect;

namespace {

struct PerfectionPass
    : PerfectionPassBase<
          polyperfect::impl::AffineLoopPerfectionBase<PerfectionPass>> {
  explicit PerfectionPass(const PerfectionOptions &values = {})
      : PerfectionPassBase(values) {}
};

} // namespace

std::unique_ptr<mlir::Pass>
polyperfect::createAffineLoopPerfection(const PerfectionOptions &options) {
  return std::make_unique<PerfectionPass>(options);
}
