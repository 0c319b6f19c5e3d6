// The passes of PolyPerfect, for use in a pipeline.
#ifndef POLYPERFECT_PASSES_H
#define POLYPERFECT_PASSES_H

#include "polyperfect/Options.h"

#include "mlir/Pass/Pass.h"

namespace polyperfect {

#define GEN_PASS_DECL
#include "polyperfect/Passes.h.inc"

using AffineLoopPerfectionOptions = PerfectionOptions;

enum class HostLoops : uint8_t { Auto, None };

struct PerfectForCgraOptions : PerfectionOptions {
  PerfectForCgraOptions() {
    carry = Carry::Innermost;
    bounds = Bounds::Rectangular;
    schedule = "pipeline";
    guardOp = GuardOp::Select;
  }
  MemoryHazards memoryHazards = MemoryHazards::Remove;
  HostLoops hostLoops = HostLoops::Auto;
};

struct PerfectForHlsOptions : PerfectionOptions {
  PerfectForHlsOptions() {
    target = "hls";
    schedule = "pipeline";
    profitable = true;
    scope = Scope::Function;
    maxScratchBytes = 1 << 20;
  }
};

struct PerfectForCpuOptions : PerfectionOptions {
  PerfectForCpuOptions() {
    target = "cpu";
    schedule = "pipeline";
    profitable = true;
    scope = Scope::Function;
  }
};

struct PerfectForTilingOptions : PerfectionOptions {
  PerfectForTilingOptions() {
    carry = Carry::Array;
    statements = Statements::Distribute;
    bounds = Bounds::Normalized;
  }
  bool fence = true;
};

std::unique_ptr<mlir::Pass>
createAffineLoopPerfection(const AffineLoopPerfectionOptions &options);
std::unique_ptr<mlir::Pass>
createPerfectForCgra(const PerfectForCgraOptions &options);
std::unique_ptr<mlir::Pass>
createPerfectForHls(const PerfectForHlsOptions &options);
std::unique_ptr<mlir::Pass>
createPerfectForCpu(const PerfectForCpuOptions &options);
std::unique_ptr<mlir::Pass>
createPerfectForTiling(const PerfectForTilingOptions &options);

/// Makes the passes and pipelines known by their command-line names.
void registerPasses();

} // namespace polyperfect

#endif // POLYPERFECT_PASSES_H
