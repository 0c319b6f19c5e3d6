#include "Validate/Prove/Identities.h"

#include "Validate/Lift/Behaviour.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Comparison = arith::CmpIPredicate;

/// The operation that defines `value`, if it is an `Op` without flags.
template <typename Op>
static Op getPlain(Value value) {
  auto op = value.getDefiningOp<Op>();
  return op && !hasNsw(op) && !hasFlagsBesidesNsw(op) ? op : nullptr;
}

/// `a ^ b` is `(a | b) - (a & b)`, and for conditions `a != b`.
static ValueRange matchExclusiveOr(Value value) {
  if (auto test = getPlain<arith::CmpIOp>(value))
    if (test.getPredicate() == Comparison::ne &&
        test.getLhs().getType() == value.getType())
      return test->getOperands();
  auto difference = getPlain<arith::SubIOp>(value);
  if (!difference)
    return {};
  auto either = getPlain<arith::OrIOp>(difference.getLhs());
  auto both = getPlain<arith::AndIOp>(difference.getRhs());
  if (either && both && llvm::equal(either->getOperands(), both->getOperands()))
    return either->getOperands();
  return {};
}

/// `min(a, b)` is `a < b ? a : b`, and so on.
static ValueRange matchExtreme(Value value, Comparison firstWins) {
  auto select = getPlain<arith::SelectOp>(value);
  auto test = select ? getPlain<arith::CmpIOp>(select.getCondition()) : nullptr;
  if (test && test.getPredicate() == firstWins &&
      llvm::equal(test->getOperands(), select->getOperands().drop_front()))
    return test->getOperands();
  return {};
}

/// The first operand, if `value` is a plain `Op` of it and `constant`.
template <typename Op>
static Value matchWithConstant(Value value, const APInt &constant) {
  Op op = value ? getPlain<Op>(value) : nullptr;
  APInt found;
  return op && matchPattern(op.getRhs(), m_ConstantInt(&found)) &&
                 found == constant
             ? op.getLhs()
             : Value();
}

/// Shifts, and unsigned divisions by a power of two, as signed arithmetic.
static Value matchPowerOfTwo(Operation *op, Value value) {
  APInt constant;
  if (!isa<IntegerType>(value.getType()) ||
      !matchPattern(op->getOperand(1), m_ConstantInt(&constant)))
    return nullptr;
  unsigned width = constant.getBitWidth();
  uint64_t exponent = isa<arith::DivUIOp, arith::RemUIOp>(op)
                          ? constant.exactLogBase2()
                          : constant.getLimitedValue();
  if (exponent >= width - 1)
    return nullptr;
  APInt power = APInt::getOneBitSet(width, exponent);
  if (isa<arith::ShLIOp>(op))
    return matchWithConstant<arith::MulIOp>(value, power);
  if (isa<arith::RemUIOp>(op))
    return matchWithConstant<arith::AndIOp>(value, power - 1);
  if (!isa<arith::ShRSIOp>(op) && exponent > 0)
    value = matchWithConstant<arith::AndIOp>(
        value, APInt::getLowBitsSet(width, width - exponent));
  // With the low bits cleared, the division does not round.
  return matchWithConstant<arith::AndIOp>(
      matchWithConstant<arith::DivSIOp>(value, power), -power);
}

/// A cast to an index and back extends by the sign, or truncates.
static Value matchResize(Value value, unsigned indexWidth) {
  auto outer = getPlain<arith::IndexCastOp>(value);
  auto inner = outer ? getPlain<arith::IndexCastOp>(outer.getIn()) : nullptr;
  if (!inner || !isa<IntegerType>(value.getType()) ||
      std::min(value.getType().getIntOrFloatBitWidth(),
               inner.getIn().getType().getIntOrFloatBitWidth()) > indexWidth)
    return nullptr;
  return inner.getIn();
}

/// `|x|` is `max(x, 0 - x)`.
static Value matchMagnitude(Value value) {
  ValueRange both = matchExtreme(value, Comparison::sgt);
  auto negated = both.empty() ? nullptr : getPlain<arith::SubIOp>(both[1]);
  return negated && matchPattern(negated.getLhs(), m_Zero()) &&
                 negated.getRhs() == both[0]
             ? both[0]
             : Value();
}

/// The operands of `op` that are no constants of the identity, as `value` holds
/// them. None unless it spells out `op`.
static SmallVector<Value> matchExpansion(Operation *op, Value value,
                                         unsigned indexWidth) {
  if (isa<arith::XOrIOp>(op))
    return matchExclusiveOr(value);
  if (isa<arith::MinSIOp>(op))
    return matchExtreme(value, Comparison::slt);
  if (isa<arith::MaxSIOp>(op))
    return matchExtreme(value, Comparison::sgt);
  if (isa<arith::MinUIOp>(op))
    return matchExtreme(value, Comparison::ult);
  if (isa<arith::MaxUIOp>(op))
    return matchExtreme(value, Comparison::ugt);
  Value operand;
  if (isNamed(op, "arith", "shli shrsi shrui divui remui"))
    operand = matchPowerOfTwo(op, value);
  else if (isa<arith::ExtSIOp, arith::TruncIOp>(op))
    operand = matchResize(value, indexWidth);
  else if (isNamed(op, "math", "absi"))
    operand = matchMagnitude(value);
  return SmallVector<Value>(operand ? 1 : 0, operand);
}

std::optional<SmallVector<ValuePair>>
validate::matchIdentity(Value old, Value now, unsigned indexWidth) {
  for (bool isExpanded : {true, false}) {
    Operation *op = (isExpanded ? old : now).getDefiningOp();
    // Only the original's flags may be dropped.
    if (!op || (!isExpanded && (hasNsw(op) || hasFlagsBesidesNsw(op))))
      continue;
    SmallVector<ValuePair> pairs;
    for (auto [own, other] :
         llvm::zip(op->getOperands(),
                   matchExpansion(op, isExpanded ? now : old, indexWidth)))
      pairs.push_back(isExpanded ? ValuePair(own, other)
                                 : ValuePair(other, own));
    if (!pairs.empty())
      return pairs;
  }
  return std::nullopt;
}
