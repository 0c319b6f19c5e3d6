// Loops of one trip, such as the point loops of unit tiles.
#ifndef POLYPERFECT_LIB_EMIT_UNITLOOPS_H
#define POLYPERFECT_LIB_EMIT_UNITLOOPS_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Whether `loop` is sequential and runs exactly once, and has no attribute,
/// such as a name or a directive, that would be lost with it.
bool isUnitLoop(mlir::Operation *loop);

/// Replaces `loop`, which runs once, by its body. Its counter must be unused.
void inlineUnitLoop(mlir::RewriterBase &rewriter,
                    mlir::affine::AffineForOp loop);

/// Takes the unit loops out of the nests at `roots`, and updates `roots`. What
/// is perfect stays so. A nest that must stay a loop keeps one.
/// Returns how many went.
unsigned
removeUnitLoops(mlir::RewriterBase &rewriter,
                llvm::SmallVectorImpl<mlir::affine::AffineForOp> &roots,
                const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_UNITLOOPS_H
