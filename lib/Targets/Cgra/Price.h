#ifndef POLYPERFECT_LIB_TARGETS_CGRA_PRICE_H
#define POLYPERFECT_LIB_TARGETS_CGRA_PRICE_H

#include "Cost/HostSamples.h"
#include "polyhedral/Cost/Cost.h"

namespace polyperfect {

/// What finished code takes, with all its padding and its work on the host.
struct Price {
  poly::Cost cost;
  /// The cycles at unrounded intervals, with more for a body that may not map.
  double rank = 0;
  bool mayMap = true;

  Price &operator+=(const Price &other) {
    cost += other.cost;
    rank += other.rank;
    mayMap &= other.mayMap;
    return *this;
  }
};

/// The price of `op` without its regions, on the host.
Price priceOnHost(mlir::Operation *op, double runs);

/// The price of `op` in all of `runs`. Each outermost `affine.for` in it is a
/// finished nest, and the rest is host code.
Price priceFinished(mlir::Operation *op, const HostSamples &runs,
                    const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_PRICE_H
