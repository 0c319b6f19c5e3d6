#ifndef POLYPERFECT_LIB_TARGETS_CGRA_PADDING_H
#define POLYPERFECT_LIB_TARGETS_CGRA_PADDING_H

#include "polyhedral/Cost/MemoryRecurrences.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Adds the idle iterations of `padding` to `band`, whose body then stands
/// under one `affine.if`. No loop is replaced, but a new one may join the band.
///
/// Fails, and changes nothing, if a bound might not fit in an index, or if the
/// body must not be guarded.
mlir::LogicalResult pad(mlir::RewriterBase &rewriter,
                        llvm::SmallVectorImpl<mlir::affine::AffineForOp> &band,
                        poly::Padding padding);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_PADDING_H
