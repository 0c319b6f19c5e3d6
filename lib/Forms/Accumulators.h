#ifndef POLYPERFECT_LIB_FORMS_ACCUMULATORS_H
#define POLYPERFECT_LIB_FORMS_ACCUMULATORS_H

#include "Model/LoopTree.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

bool hasAccumulators(const LoopTree &tree, bool distinctArgs);

/// Turns the accumulators of `tree`, whose root stays, into `iter_args`.
///
/// An accumulator is an element of memory that a prologue sets to an invariant,
/// and that the innermost loop after it loads and then stores in each
/// iteration. The invariant becomes that loop's initial operand, which needs no
/// guard. The loop still stores each value, so what follows it finds the memory
/// as before.
void carryAccumulators(mlir::RewriterBase &rewriter, const LoopTree &tree,
                       bool distinctArgs);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_ACCUMULATORS_H
