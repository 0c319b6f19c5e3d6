#include "Analysis/Ranges.h"

#include "Analysis/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace polyperfect;

/// The search fans out at each operation, and keeps no cache.
static constexpr unsigned kMaxInferenceDepth = 5;

StringRef polyperfect::getArithName(Operation *op) {
  auto [dialect, name] = op->getName().getStringRef().split('.');
  if (dialect != "index")
    return dialect == "arith" ? name : "";
  return llvm::StringSwitch<StringRef>(name)
      .Case("add", "addi")
      .Case("sub", "subi")
      .Case("mul", "muli")
      .Case("shl", "shli")
      .Case("and", "andi")
      .Case("casts", "index_cast")
      .Case("castu", "index_castui")
      .Case("mins", "minsi")
      .Case("maxs", "maxsi")
      .Case("minu", "minui")
      .Case("maxu", "maxui")
      .Case("divs", "divsi")
      .Case("divu", "divui")
      .Case("rems", "remsi")
      .Case("remu", "remui")
      .Case("shrs", "shrsi")
      .Case("shru", "shrui")
      .Case("floordivs", "floordivsi")
      .Case("ceildivs", "ceildivsi")
      .Case("ceildivu", "ceildivui")
      .Default("");
}

const llvm::StringMap<RangeRule> &polyperfect::getRangeRules() {
  using namespace intrange;
  using Operands = ArrayRef<ConstantIntRanges>;
  static const llvm::StringMap<RangeRule> rules = {
      {"addi", +[](Operands both) { return inferAdd(both); }},
      {"subi", +[](Operands both) { return inferSub(both); }},
      {"muli", +[](Operands both) { return inferMul(both); }},
      {"shli", +[](Operands both) { return inferShl(both); }},
      {"divsi", inferDivS},
      {"divui", inferDivU},
      {"ceildivui", inferCeilDivU},
      {"floordivsi", inferFloorDivS},
      {"remsi", inferRemS},
      {"remui", inferRemU},
      {"maxsi", inferMaxS},
      {"maxui", inferMaxU},
      {"minsi", inferMinS},
      {"minui", inferMinU},
      {"andi", inferAnd},
      {"ori", inferOr},
      {"shrsi", inferShrS},
      {"shrui", inferShrU}};
  return rules;
}

std::optional<Interval> polyperfect::findRange(AffineExpr expr,
                                               unsigned numDims,
                                               ArrayRef<Interval> operands,
                                               const Interval &index) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Interval{constant.getValue(), constant.getValue()};
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[numDims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  auto lhs = findRange(binary.getLHS(), numDims, operands, index);
  auto rhs = findRange(binary.getRHS(), numDims, operands, index);
  if (!lhs || !rhs)
    return std::nullopt;
  // A divisor is at least 1, or the map is undefined.
  Interval divisor = rhs->max({1, 1}), result{0, divisor.greatest - 1};
  if (expr.getKind() == AffineExprKind::Add)
    result = *lhs + *rhs;
  else if (expr.getKind() == AffineExprKind::Mul)
    result = *lhs * *rhs;
  else if (expr.getKind() != AffineExprKind::Mod) {
    int64_t sign = expr.getKind() == AffineExprKind::FloorDiv ? 1 : -1;
    result = ((*lhs * sign).floorDiv(int64_t(divisor.least)) |
              (*lhs * sign).floorDiv(int64_t(divisor.greatest))) *
             sign;
  }
  return index.contains(result) ? std::optional(result) : std::nullopt;
}

static ConstantIntRanges infer(Value value, unsigned indexWidth,
                               unsigned depth);

static Interval toInterval(const ConstantIntRanges &ranges) {
  std::optional<int64_t> least = ranges.smin().trySExtValue();
  std::optional<int64_t> greatest = ranges.smax().trySExtValue();
  return {least ? *least : -Interval::kNone,
          greatest ? *greatest : Interval::kNone};
}

static SmallVector<std::optional<Interval>>
findResults(Operation *op, unsigned indexWidth, unsigned depth) {
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return toInterval(infer(operand, indexWidth, depth + 1));
  });
  AffineMap map = getComputedMap(op);
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    return findRange(expr, map.getNumDims(), operands,
                     Interval::ofWidth(indexWidth));
  });
}

static ConstantIntRanges infer(Value value, unsigned indexWidth,
                               unsigned depth) {
  unsigned width = getWidth(value.getType(), indexWidth);
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return ConstantIntRanges::constant(constant.sextOrTrunc(width));
  ConstantIntRanges any = ConstantIntRanges::maxRange(width);
  Operation *op = value.getDefiningOp();
  if (!op || depth == kMaxInferenceDepth)
    return any;
  auto operand = [&](unsigned k) {
    return infer(op->getOperand(k), indexWidth, depth + 1);
  };
  if (isa<ShapedDimOpInterface>(op))
    return ConstantIntRanges::fromSigned(APInt::getZero(width), any.smax());
  if (getComputedMap(op)) {
    Interval index = Interval::ofWidth(width);
    std::optional<Interval> all;
    for (std::optional<Interval> result : findResults(op, indexWidth, depth)) {
      Interval own = result.value_or(index) & index;
      all = !all                           ? own
            : isa<affine::AffineMaxOp>(op) ? all->max(own)
                                           : all->min(own);
    }
    return ConstantIntRanges::fromSigned(
        APInt(64, all->least, true).sextOrTrunc(width),
        APInt(64, all->greatest, true).sextOrTrunc(width));
  }
  StringRef name = getArithName(op);
  if (RangeRule rule = getRangeRules().lookup(name))
    return rule({operand(0), operand(1)});
  if (name == "select")
    return operand(1).rangeUnion(operand(2));
  bool isUnsigned = name == "index_castui" || name == "extui";
  if (!isUnsigned && name != "index_cast" && name != "extsi" &&
      name != "trunci")
    return any;
  ConstantIntRanges source = operand(0);
  if (isUnsigned && source.umax().getBitWidth() < width)
    return ConstantIntRanges::fromUnsigned(source.umin().zext(width),
                                           source.umax().zext(width));
  if (source.smin().isSignedIntN(width) && source.smax().isSignedIntN(width))
    return ConstantIntRanges::fromSigned(source.smin().sextOrTrunc(width),
                                         source.smax().sextOrTrunc(width));
  return any;
}

ConstantIntRanges polyperfect::inferRanges(Value value, unsigned indexWidth) {
  return infer(value, indexWidth, 0);
}

Interval polyperfect::inferRange(Value value, bool isUnsigned,
                                 unsigned indexWidth) {
  ConstantIntRanges ranges = inferRanges(value, indexWidth);
  Interval range = toInterval(ranges);
  if (!isUnsigned || range.least >= 0)
    return range;
  std::optional<uint64_t> greatest = ranges.umax().tryZExtValue();
  return {ranges.umin().getLimitedValue(),
          greatest ? *greatest : Interval::kNone};
}

bool polyperfect::mayOverflow(Operation *op, unsigned indexWidth) {
  return getComputedMap(op) &&
         llvm::is_contained(findResults(op, indexWidth, 0), std::nullopt);
}
