#include "polyperfect/Passes.h"

namespace polyperfect {
namespace {
#define GEN_PASS_REGISTRATION
#include "polyperfect/Passes.h.inc"
} // namespace

void registerPasses() { registerPolyPerfectPasses(); }

} // namespace polyperfect
