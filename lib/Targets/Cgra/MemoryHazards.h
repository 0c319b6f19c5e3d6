// A mapper that knows only the values of a body overlaps its iterations without
// regard to memory. These are the dependences that it might then break.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_MEMORYHAZARDS_H
#define POLYPERFECT_LIB_TARGETS_CGRA_MEMORYHAZARDS_H

#include "NestRequest.h"
#include "polyhedral/Cost/MemoryRecurrences.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

/// A dependence between two iterations that is shorter than the pipeline.
struct MemoryHazard {
  mlir::Operation *source, *sink;
  /// In iterations of the flattened nest: the fewest that there are from one to
  /// the other, and the fewest that would be safe.
  unsigned distance, safeDistance;
};

/// Whether the body of `loop` has too many accesses to compare in pairs. It
/// then has far more than a CGRA can hold.
bool hasTooManyAccesses(mlir::affine::AffineForOp loop);

/// What the cost model says of a band as it is written, for any sizes.
class HazardAnalysis {
public:
  HazardAnalysis(llvm::ArrayRef<mlir::affine::AffineForOp> band,
                 const NestRequest &request);

  /// One for each sink, the tightest.
  llvm::SmallVector<MemoryHazard> getHazards() const;
  bool hasHazards() const { return !recurrences.empty(); }
  /// Why the band has no model, or why its hazards may be no real ones.
  const std::optional<std::string> &getDoubt() const { return doubt; }

  /// The cheapest padding that removes the hazards.
  poly::Padding choosePadding() const;
  /// How many times as many iterations the band runs with `padding`.
  double estimateGrowth(poly::Padding padding) const {
    return countPaddedRow(padding) / rowLength;
  }
  /// The cycles that one row takes with the cheapest padding.
  double estimatePaddedRow() const;

private:
  double countPaddedRow(poly::Padding padding) const {
    return (rowLength + padding.perRow) * padding.factor;
  }

  NestRequest request;
  poly::BodyTiming timing;
  /// One for each of `timing.accesses`.
  llvm::SmallVector<mlir::Operation *> accessors;
  std::vector<poly::MemoryRecurrence> recurrences;
  double rowLength = 1;
  std::optional<std::string> doubt;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_MEMORYHAZARDS_H
