// The back end routes each value that is live across a branch through both of
// its sides, at three operations a value. These rewrites leave fewer such
// values.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_ROUTING_H
#define POLYPERFECT_LIB_TARGETS_CGRA_ROUTING_H

#include "Forms/BandModel.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Moves the branches of `loop` that have results and write nothing to the top
/// of its body, with what they need, so that little else is computed before.
void hoistGuardedLoads(mlir::RewriterBase &rewriter,
                       mlir::affine::AffineForOp loop);

/// Where guarded loads serve only a later branch on the same condition, moves
/// them and their arithmetic into it. One branch is then left of two.
void sinkGuardedLoads(mlir::RewriterBase &rewriter, ModelledBand &band);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_ROUTING_H
