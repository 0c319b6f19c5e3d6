// The passes of PolyPerfect, for use in a pipeline.
#ifndef POLYPERFECT_PASSES_H
#define POLYPERFECT_PASSES_H

#include "polyperfect/Options.h"

#include "mlir/Pass/Pass.h"

namespace polyperfect {

#define GEN_PASS_DECL
#include "polyperfect/Passes.h.inc"

/// Makes the passes and pipelines known by their command-line names.
void registerPasses();

} // namespace polyperfect

#endif // POLYPERFECT_PASSES_H
