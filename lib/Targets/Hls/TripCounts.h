// Limits on the trips of loops, for the reports of an HLS tool.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_TRIPCOUNTS_H
#define POLYPERFECT_LIB_TARGETS_HLS_TRIPCOUNTS_H

#include "NestRequest.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect::hls {

/// Gives `kTripCount` to each affine loop from `root` down whose trips vary
/// within known limits.
void recordTripCounts(mlir::affine::AffineForOp root,
                      const NestRequest &request);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_TRIPCOUNTS_H
