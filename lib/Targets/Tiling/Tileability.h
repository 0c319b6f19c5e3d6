// Whether a perfect band may be tiled.
#ifndef POLYPERFECT_LIB_TARGETS_TILING_TILEABILITY_H
#define POLYPERFECT_LIB_TARGETS_TILING_TILEABILITY_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Whether the dependences of `band` allow `makePermutable` to succeed.
bool isPermutable(BandModel &band);

/// Returns whether no dependence runs backwards in any loop of `band`, so that
/// every tiling is legal. Where only the reuse of local buffers stands in the
/// way, it first gives each a copy for each iteration of some outer loops;
/// `band` is then out of date.
bool makePermutable(mlir::RewriterBase &rewriter, BandModel &band,
                    const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_TILING_TILEABILITY_H
