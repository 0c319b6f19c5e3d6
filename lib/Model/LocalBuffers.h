// Buffers that are allocated between loops. Their contents do not outlive an
// iteration, so one that is allocated before the nest serves all iterations.
#ifndef POLYPERFECT_LIB_MODEL_LOCALBUFFERS_H
#define POLYPERFECT_LIB_MODEL_LOCALBUFFERS_H

#include "Analysis/IndexReader.h"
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
  /// It is a `memref.alloca` that the input may not reach, so that the stack
  /// might not have room for it.
  bool movesToHeap = false;
};

/// How to hoist `op`, which stands between the loops of `tree` and in `loops`.
/// Nothing if it is no allocation, or one on the heap that must stay. Throws an
/// `Obstacle` for stack memory that cannot be hoisted: that ends with its
/// loop's iteration, and so cannot be carried either. `stackBytes` counts what
/// the nest may now allocate on the stack where the input did not.
std::optional<LocalBuffer> findLocalBuffer(mlir::Operation *op,
                                           const LoopTree &tree,
                                           const poly::Loops &loops,
                                           IndexReader &reader,
                                           double &stackBytes);

/// Whether the allocation `op`, of a fixed size, may run where it did not if it
/// is on the heap.
bool isSmallAllocation(mlir::Operation *op);

/// Whether the `alloca`, of a fixed size, may run at `place` where it did not
/// run. If so, adds it to `stackBytes`.
bool fitsOnStack(mlir::Operation *alloca, mlir::Operation *place,
                 double &stackBytes);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_LOCALBUFFERS_H
