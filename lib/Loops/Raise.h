// Other loops as `affine.for`, so that one model serves them all.
#ifndef POLYPERFECT_LIB_LOOPS_RAISE_H
#define POLYPERFECT_LIB_LOOPS_RAISE_H

#include "Loops/ParallelLevels.h"

namespace polyperfect {

/// Turns each level of the nest in `scope`, that of a `Draft`, into
/// `affine.for`s: one for each counter. `input` is the tree that the draft
/// copies, and `parallel` learns which of the new loops must stay parallel.
///
/// A loop whose bounds are not affine counts its offset from the lower bound,
/// up to a limit on its length, and an `scf.if` keeps its body out of the
/// iterations too many. Conditions and subscripts become affine where they can.
/// After an obstacle, the draft is of no use.
std::optional<Obstacle> raiseLoops(mlir::RewriterBase &rewriter,
                                   mlir::Operation *scope,
                                   const LoopTree &input,
                                   const PerfectionOptions &options,
                                   ParallelLevels &parallel);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_LOOPS_RAISE_H
