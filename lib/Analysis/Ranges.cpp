#include "Analysis/Ranges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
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

/// Other operations have a wide range only for want of knowledge, as a
/// `memref.dim` has, or because a guessed operand was negative.
static bool passesOnMagnitude(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() ||
         isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp,
             arith::OrIOp, arith::XOrIOp, arith::MinSIOp, arith::MaxSIOp,
             arith::SelectOp, arith::IndexCastOp, arith::ExtSIOp>(op);
}

/// What the inference does not follow is `leaf`, or else may be anything. With
/// a `leaf`, each condition is open, so that both sides of a select count.
static ConstantIntRanges propagate(Value value, unsigned indexWidth,
                                   std::optional<int64_t> leaf,
                                   unsigned depth = 0) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(value.getType());
  if (leaf && width == 1)
    return ConstantIntRanges::maxRange(width);
  ConstantIntRanges found =
      leaf ? ConstantIntRanges::constant(APInt(64, *leaf).sextOrTrunc(width))
           : ConstantIntRanges::maxRange(width);
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (op && depth < kMaxInferenceDepth && op->getNumRegions() == 0 &&
      (!leaf || passesOnMagnitude(op))) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return operand.getType().isIntOrIndex()
                 ? IntegerValueRange(
                       propagate(operand, indexWidth, leaf, depth + 1))
                 : IntegerValueRange();
    });
    op.inferResultRangesFromOptional(
        operands, [&](Value result, const IntegerValueRange &range) {
          if (result == value && !range.isUninitialized())
            found = range.getValue();
        });
  }
  // A branch or a loop may yield any constant that it uses.
  if (Operation *source = value.getDefiningOp();
      leaf && source && source->getNumRegions() > 0)
    source->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        if (APInt constant; operand.getType() == value.getType() &&
                            matchPattern(operand, m_ConstantInt(&constant)))
          found = found.rangeUnion(ConstantIntRanges::constant(constant));
    });
  // MLIR computes an index in 64 bits, whatever the data layout says.
  if (value.getType().isIndex() && indexWidth < width &&
      !(found.smin().isSignedIntN(indexWidth) &&
        found.smax().isSignedIntN(indexWidth)))
    return ConstantIntRanges::fromSigned(
        APInt::getSignedMinValue(indexWidth).sext(width),
        APInt::getSignedMaxValue(indexWidth).sext(width));
  return found;
}

ConstantIntRanges polyperfect::inferRanges(Value value, unsigned indexWidth) {
  return propagate(value, indexWidth, std::nullopt);
}

Interval polyperfect::guessRange(Value value, int64_t size) {
  ConstantIntRanges found =
      propagate(value, IndexType::kInternalStorageBitWidth, size);
  Interval range{found.smin().getSExtValue(), found.smax().getSExtValue()};
  return range.contains(Interval()) ? Interval{size, size} : range;
}

Interval polyperfect::inferRange(Value value, bool isUnsigned,
                                 unsigned indexWidth) {
  ConstantIntRanges ranges = inferRanges(value, indexWidth);
  Interval range{ranges.smin().trySExtValue().value_or(INT64_MIN),
                 ranges.smax().trySExtValue().value_or(INT64_MAX)};
  if (!isUnsigned || range.least >= 0)
    return range;
  return {ranges.umin().isIntN(62) ? int64_t(ranges.umin().getZExtValue()) : 0,
          int64_t(ranges.umax().getLimitedValue(INT64_MAX))};
}
