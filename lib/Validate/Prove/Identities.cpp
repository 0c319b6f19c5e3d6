#include "Validate/Prove/Identities.h"

#include "Validate/Lift/Behaviour.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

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

/// The operands of `op`, as `value` holds them; none unless it spells out `op`.
static SmallVector<Value> matchExpansion(Operation *op, Value value) {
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
  return {};
}

std::optional<SmallVector<ValuePair>> validate::matchIdentity(Value old,
                                                              Value now) {
  for (bool isExpanded : {true, false}) {
    Operation *op = (isExpanded ? old : now).getDefiningOp();
    if (!op)
      continue;
    SmallVector<ValuePair> pairs;
    for (auto [own, other] : llvm::zip(
             op->getOperands(), matchExpansion(op, isExpanded ? now : old)))
      pairs.push_back(isExpanded ? ValuePair(own, other)
                                 : ValuePair(other, own));
    if (!pairs.empty())
      return pairs;
  }
  return std::nullopt;
}
