#include "Loops/Ranges.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace polyperfect;

/// The search fans out at each operation, and keeps no cache.
static constexpr unsigned kMaxInferenceDepth = 5;

static bool isLimit(int64_t end) {
  return end != INT64_MIN && end != INT64_MAX;
}

Interval Interval::ofWidth(unsigned width, bool isUnsigned) {
  if (isUnsigned)
    return {0, width < 63 ? int64_t(llvm::maxUIntN(width)) : INT64_MAX};
  return width < 64 ? Interval{llvm::minIntN(width), llvm::maxIntN(width)}
                    : Interval();
}

Interval Interval::operator+(const Interval &other) const {
  auto add = [](int64_t a, int64_t b, int64_t none) {
    return isLimit(a) && isLimit(b) ? llvm::checkedAdd(a, b).value_or(none)
                                    : none;
  };
  return {add(least, other.least, INT64_MIN),
          add(greatest, other.greatest, INT64_MAX)};
}

Interval Interval::operator*(int64_t factor) const {
  auto scale = [&](int64_t end, int64_t none) {
    return isLimit(end) ? llvm::checkedMul(end, factor).value_or(none) : none;
  };
  return {scale(factor < 0 ? greatest : least, INT64_MIN),
          scale(factor < 0 ? least : greatest, INT64_MAX)};
}

Interval Interval::floorDiv(int64_t divisor) const {
  auto divide = [&](int64_t end) {
    return isLimit(end) ? llvm::divideFloorSigned(end, divisor) : end;
  };
  return {divide(least), divide(greatest)};
}

static ConstantIntRanges inferRanges(Value value, unsigned indexWidth,
                                     unsigned depth) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(value.getType());
  ConstantIntRanges found = ConstantIntRanges::maxRange(width);
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (op && depth < kMaxInferenceDepth && op->getNumRegions() == 0) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return operand.getType().isIntOrIndex()
                 ? IntegerValueRange(
                       inferRanges(operand, indexWidth, depth + 1))
                 : IntegerValueRange();
    });
    op.inferResultRangesFromOptional(
        operands, [&](Value result, const IntegerValueRange &range) {
          if (result == value && !range.isUninitialized())
            found = range.getValue();
        });
  }
  // MLIR computes an index in 64 bits, whatever the data layout says.
  if (value.getType().isIndex() && indexWidth < width &&
      !(found.smin().isSignedIntN(indexWidth) &&
        found.smax().isSignedIntN(indexWidth)))
    return ConstantIntRanges::fromSigned(
        APInt::getSignedMinValue(indexWidth).sext(width),
        APInt::getSignedMaxValue(indexWidth).sext(width));
  return found;
}

Interval polyperfect::inferRange(Value value, bool isUnsigned,
                                 unsigned indexWidth) {
  ConstantIntRanges ranges = inferRanges(value, indexWidth, 0);
  Interval range{ranges.smin().trySExtValue().value_or(INT64_MIN),
                 ranges.smax().trySExtValue().value_or(INT64_MAX)};
  if (!isUnsigned || range.least >= 0)
    return range;
  return {0, int64_t(ranges.umax().getLimitedValue(INT64_MAX))};
}
