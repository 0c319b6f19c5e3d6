#ifndef POLYPERFECT_LIB_TARGETS_CGRA_FINISHNEST_H
#define POLYPERFECT_LIB_TARGETS_CGRA_FINISHNEST_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Rewrites the perfect nest of `band` to meet the contract, or removes it if
/// it has no effect. Names each breach that is left, and returns whether there
/// is none. Throws an `Obstacle` if the result is of no use.
bool finishCgraNest(mlir::RewriterBase &rewriter, ModelledBand &band);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_FINISHNEST_H
