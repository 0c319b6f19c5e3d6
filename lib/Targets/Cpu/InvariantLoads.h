#ifndef POLYPERFECT_LIB_TARGETS_CPU_INVARIANTLOADS_H
#define POLYPERFECT_LIB_TARGETS_CPU_INVARIANTLOADS_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Moves in front of the innermost `loop` each load of a fixed cell from an
/// array that the loop writes elsewhere. A compiler cannot tell that the cell
/// stays as it is, and would leave the loop scalar. The loads and the loop go
/// under a test that it runs. Returns whether there was one.
bool hoistInvariantLoads(mlir::RewriterBase &rewriter,
                         mlir::affine::AffineForOp loop,
                         const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CPU_INVARIANTLOADS_H
