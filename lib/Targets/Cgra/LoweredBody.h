// The graph that the back end makes of a body. It has no branches: a value
// enters a side through a gate on the condition, and a merge joins the sides.
// Each value that is live across a branch goes through both of its sides.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_LOWEREDBODY_H
#define POLYPERFECT_LIB_TARGETS_CGRA_LOWEREDBODY_H

#include "polyhedral/Cost/Machine.h"
#include "polyhedral/Cost/OperationGraph.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

/// The loads and stores in `op`, in the order of the text. A position in this
/// list names one access in all forms of a nest that keep its accesses.
llvm::SmallVector<mlir::Operation *> listAccesses(mlir::Operation *op);

struct LoweredBody {
  /// The operands that go from one operation to another, counters, gates and
  /// merges included.
  unsigned routes = 0;
  unsigned branches = 0;
  /// The latency of the longest cycle through one register, or 0.
  unsigned recurrence = 0;
  /// By the positions of a later access and an earlier one, the iterations that
  /// must lie between them; see `OperationGraph::findSafeDistances`.
  std::vector<std::vector<unsigned>> safeDistances;

  /// Its initiation interval, unrounded.
  double findPace(const poly::Machine &machine) const {
    return std::max(machine.paceOfRoutes(routes, branches),
                    poly::Machine::paceOfRecurrence(recurrence, routes));
  }
};

/// The body of `loop` has no regions but branches, and nothing in it folds.
LoweredBody lowerBody(mlir::affine::AffineForOp loop,
                      const poly::Machine &machine);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_LOWEREDBODY_H
