// What keeps a nest imperfect, beyond the levels that the model reads.
#ifndef POLYPERFECT_LIB_MODEL_IMPERFECTIONS_H
#define POLYPERFECT_LIB_MODEL_IMPERFECTIONS_H

#include "NestRequest.h"
#include "polyperfect/Perfection.h"

namespace polyperfect {

/// The obstacles in the nest at `root` that come from loops which are no levels
/// of it: loops of another kind, and loops in the region of a statement. `root`
/// itself may be such a loop. What the user asked to leave has no obstacle.
llvm::SmallVector<Obstacle, 0> explainOtherLoops(mlir::Operation *root,
                                                 const NestRequest &request);

/// Whether the loops from `root` down, of whatever kind, have the shape that
/// `request` asks for: a perfect nest, or with `flatten` a single loop.
bool hasFinalShape(mlir::Operation *root, const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_IMPERFECTIONS_H
