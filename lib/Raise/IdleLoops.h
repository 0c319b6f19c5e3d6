#ifndef POLYPERFECT_LIB_RAISE_IDLELOOPS_H
#define POLYPERFECT_LIB_RAISE_IDLELOOPS_H

#include "Model/LoopTree.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// A loop that is empty for some sizes, or a branch that some sizes never take,
/// still gets an iteration in a perfect nest if there is code around it. All
/// loops inside it would then run idle at full length. This makes them empty
/// for those sizes, by a `select` before the root of the affine `tree`.
///
/// A bound stays as it is if it shares a symbol with a loop around it, or with
/// one that stays, since the model needs to see how the two are related.
void shortenIdleLoops(mlir::RewriterBase &rewriter, const LoopTree &tree);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_IDLELOOPS_H
