#ifndef POLYPERFECT_LIB_DRIVER_ASSUMPTIONS_H
#define POLYPERFECT_LIB_DRIVER_ASSUMPTIONS_H

#include "Analysis/Calls.h"
#include "polyperfect/Perfection.h"

namespace polyperfect {

struct FunctionFacts;

/// What the option `assume` and the attributes `polyperfect.assume` give each
/// function. They bind only the callers that the pass cannot see. So a function
/// gets what holds in those and in each of its calls; one that is private and
/// called has only the latter. It is a snapshot, as `Calls` is.
class Assumptions {
public:
  Assumptions(mlir::Operation *op, const std::string &text, const Calls &calls);

  /// Fails, with an error emitted, if a text is bad. Nothing is assumed then.
  mlir::LogicalResult check() const;

  /// Null if nothing is known of `function`.
  const FunctionFacts *find(mlir::Operation *function) const;

  /// What the call of a pending `kernel` passes. Null if nothing is assumed.
  /// Thread-safe.
  const FunctionFacts *findForKernel(mlir::FunctionOpInterface kernel) const;

  /// Whether `function` does not get all that is assumed of it.
  bool isDoubted(mlir::Operation *function) const {
    return doubts.contains(function);
  }
  /// If so, emits a remark that says why.
  void explain(mlir::Operation *function) const;

private:
  class Solver;
  struct Kernels;

  std::optional<Obstacle> error;
  llvm::DenseMap<mlir::Operation *, std::shared_ptr<FunctionFacts>> facts;
  llvm::DenseMap<mlir::Operation *, Obstacle> doubts;
  std::shared_ptr<Kernels> kernels;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_ASSUMPTIONS_H
