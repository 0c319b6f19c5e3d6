// The last resort for two accesses of one iteration that no value orders: they
// go to different iterations, which padding can then keep apart.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_PHASES_H
#define POLYPERFECT_LIB_TARGETS_CGRA_PHASES_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// An access, and one after it in the same body.
using AccessPair = std::pair<mlir::Operation *, mlir::Operation *>;

/// Makes each iteration of `band` into as few as separate all `pairs`. Each of
/// these phases runs a stretch of the body. It takes what earlier phases have
/// loaded from scratch cells, and computes the rest again. A new loop may join
/// the band. A warning gives the number of phases.
///
/// Fails, and changes nothing, if the body has effects other than loads and
/// stores, if the nest is not in the body of its function, or if `pad` fails.
mlir::LogicalResult
splitIntoPhases(mlir::RewriterBase &rewriter,
                llvm::SmallVectorImpl<mlir::affine::AffineForOp> &band,
                llvm::ArrayRef<AccessPair> pairs);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_PHASES_H
