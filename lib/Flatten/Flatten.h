// One loop for a tree of loops.
//
// The flat loop runs the tree as a state machine. Its state is the counters,
// the `iter_args`, the values that live from one trip to another, and flags
// that tell where the next trip goes on. A trip runs the prologues of the loops
// that it enters, one innermost body, and the epilogues of the loops that it
// leaves. So every operation runs as often as it did, and in the same order,
// and no dependence needs to be known. An empty loop takes one trip.
#ifndef POLYPERFECT_LIB_FLATTEN_FLATTEN_H
#define POLYPERFECT_LIB_FLATTEN_FLATTEN_H

#include "NestRequest.h"
#include "polyperfect/Perfection.h"

namespace polyperfect {

/// Flattens each outermost loop in `scope`, which is that of a `Draft`. Throws
/// an `Obstacle`, after which the draft is of no use.
void flattenLoops(mlir::RewriterBase &rewriter, mlir::Operation *scope,
                  const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FLATTEN_FLATTEN_H
