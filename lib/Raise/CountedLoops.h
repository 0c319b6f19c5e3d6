#ifndef POLYPERFECT_LIB_RAISE_COUNTEDLOOPS_H
#define POLYPERFECT_LIB_RAISE_COUNTEDLOOPS_H

#include "NestRequest.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Gives the `levels` of a nest in `scope`, that of a `Draft`, plain counters.
/// Each `scf.while` becomes an `scf.for`, and the counters among the
/// `iter_args` get closed forms. Each entry becomes the loop in its place.
void makeCountersExplicit(mlir::RewriterBase &rewriter, mlir::Operation *scope,
                          llvm::MutableArrayRef<mlir::Operation *> levels,
                          const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_COUNTEDLOOPS_H
