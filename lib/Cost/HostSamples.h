// How often host code runs, and how long the kernels are that it launches. The
// bounds of a finished kernel are clamped and padded, and those of the host may
// be any arithmetic, so they have no model. They are folded instead.
#ifndef POLYPERFECT_LIB_COST_HOSTSAMPLES_H
#define POLYPERFECT_LIB_COST_HOSTSAMPLES_H

#include "Model/LoopTree.h"

namespace polyperfect {

/// A weighted sample of the runs of one place in a nest, with the counters that
/// each run has. Like all estimates, it steers cost and never legality.
class HostSamples {
public:
  /// The one run of the code around `op`. The sizes of its loops are nominal,
  /// and a value that only says where a loop starts is 0.
  HostSamples(mlir::Operation *op, const poly::Machine &machine);

  /// The runs of `region`, which is in an operation at this place. That is a
  /// loop, a branch or a pending kernel. Each side of a test on data gets half.
  HostSamples enter(mlir::Region &region) const;

  double countRuns() const;

  /// Of the last loop of `band`, in all runs. No bound varies in the band.
  double countIterations(llvm::ArrayRef<mlir::affine::AffineForOp> band) const;

private:
  struct Run {
    double weight = 1;
    llvm::SmallDenseMap<mlir::Value, mlir::Attribute, 8> values;
  };
  class Evaluator;

  explicit HostSamples(int64_t nominalSize) : nominalSize(nominalSize) {}

  int64_t nominalSize;
  std::vector<Run> runs;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COST_HOSTSAMPLES_H
