#ifndef POLYPERFECT_LIB_ANALYSIS_ENCLOSINGCONTEXT_H
#define POLYPERFECT_LIB_ANALYSIS_ENCLOSINGCONTEXT_H

#include "Analysis/IndexReader.h"
#include "polyhedral/Model/Scop.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

/// The bounds and the step of `loop`. A side that cannot be read is empty.
poly::Loop readRange(mlir::affine::AffineForOp loop, IndexReader &reader);

/// Adds the affine loops and conditions around `root` to `scop`, as far out as
/// the anchor of `reader`. Enters those loops, and returns their counters.
llvm::SmallVector<mlir::Value> readEnclosingContext(mlir::Operation *root,
                                                    IndexReader &reader,
                                                    poly::Scop &scop);

/// Limits on the iterations of one run of `loop`, which is of any kind.
Interval findTripCounts(mlir::Operation *loop);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_ENCLOSINGCONTEXT_H
