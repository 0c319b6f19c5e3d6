// The remedies for dependences through memory multiply the iterations of a
// nest. There is a point at which the result is of no use.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_SLOWDOWN_H
#define POLYPERFECT_LIB_TARGETS_CGRA_SLOWDOWN_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

class SlowdownCheck {
public:
  /// `band` has not been rewritten yet, so its guards are still affine.
  SlowdownCheck(llvm::ArrayRef<mlir::affine::AffineForOp> band,
                const NestRequest &request);

  /// Throws an `Obstacle` if the last form of that band, at `root`, is unlikely
  /// to map and would be far too slow if it did, while its arguments may
  /// overlap.
  void verify(mlir::affine::AffineForOp root) const;

private:
  const NestRequest &request;
  /// The runs of the most frequent access, at the nominal size.
  double busy = 0;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_SLOWDOWN_H
