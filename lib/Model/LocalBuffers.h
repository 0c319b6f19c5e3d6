// Buffers that are allocated between loops. Their contents do not outlive an
// iteration, so one that is allocated before the nest serves all iterations.
#ifndef POLYPERFECT_LIB_MODEL_LOCALBUFFERS_H
#define POLYPERFECT_LIB_MODEL_LOCALBUFFERS_H

#include "Model/AffineReader.h"
#include "Model/LoopTree.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect {

struct LocalBuffer {
  /// It is allocated right before this operation.
  mlir::Operation *place;
  /// Where the input allocates it. Its dynamic sizes are 0 elsewhere.
  Reach reach = {};
  /// The `memref.dealloc` that moves behind the nest, if there is one.
  mlir::Operation *free = nullptr;
};

/// How to hoist `op`, which stands between the loops of `tree` and in `loops`.
/// Nothing if it is no allocation, or one on the heap that must stay. Throws an
/// `Obstacle` for stack memory that cannot be hoisted: that ends with its
/// loop's iteration, and so cannot be carried either.
std::optional<LocalBuffer> findLocalBuffer(mlir::Operation *op,
                                           const LoopTree &tree,
                                           const poly::Loops &loops,
                                           AffineReader &reader);

/// Whether the allocation `op`, of a fixed size, may run where it did not.
bool isSmallAllocation(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_LOCALBUFFERS_H
