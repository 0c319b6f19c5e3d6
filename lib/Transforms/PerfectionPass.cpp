#include "Transforms/PassBase.h"
#include "Transforms/PerfectModule.h"
#include "polyperfect/Passes.h"

namespace polyperfect {
#define GEN_PASS_DEF_AFFINELOOPPERFECTION
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace polyperfect;

namespace {

struct PerfectionPass
    : PerfectionPassBase<
          polyperfect::impl::AffineLoopPerfectionBase<PerfectionPass>> {
  using PerfectionPassBase::PerfectionPassBase;

  void runOnOperation() override {
    bool hasChanged = false;
    if (failed(perfectModule(getOperation(), getOptions(), *state, hasChanged)))
      signalPassFailure();
    else if (!hasChanged)
      markAllAnalysesPreserved();
  }
};

} // namespace
