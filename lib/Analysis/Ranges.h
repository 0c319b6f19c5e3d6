// Constant limits of integer values.
#ifndef POLYPERFECT_LIB_ANALYSIS_RANGES_H
#define POLYPERFECT_LIB_ANALYSIS_RANGES_H

#include "polyhedral/Affine/Interval.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/StringMap.h"

namespace polyperfect {

using poly::Interval;

/// The name of `op` in the arith dialect, such as "addi", if it is of that
/// dialect or of the index dialect; else empty.
llvm::StringRef getArithName(mlir::Operation *op);

/// The bits of the integer or index `type`.
inline unsigned getWidth(mlir::Type type, unsigned indexWidth) {
  return type.isIndex() ? indexWidth : type.getIntOrFloatBitWidth();
}

/// The values that the integer `value` may have, by the last few operations
/// that compute it. Flags such as `nsw` do not count, so the result also holds
/// for a copy without them.
///
/// MLIR's own inference is wrong for some operations. This asks it only about
/// those that test/Unit/Analysis checks for all operands of a small width.
mlir::ConstantIntRanges inferRanges(mlir::Value value, unsigned indexWidth);
Interval inferRange(mlir::Value value, bool isUnsigned, unsigned indexWidth);

/// The operations of two operands that `inferRanges` follows, and its rule for
/// each.
using RangeRule =
    mlir::ConstantIntRanges (*)(llvm::ArrayRef<mlir::ConstantIntRanges>);
const llvm::StringMap<RangeRule> &getRangeRules();

/// The values of `expr`, whose dimensions and symbols have these `operands`.
/// Nothing if some step might not fit in `index`.
std::optional<Interval> findRange(mlir::AffineExpr expr, unsigned numDims,
                                  llvm::ArrayRef<Interval> operands,
                                  const Interval &index);

/// Whether `op` is an `affine.apply`, `min` or `max` that might overflow.
bool mayOverflow(mlir::Operation *op, unsigned indexWidth);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_RANGES_H
