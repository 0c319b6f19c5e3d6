#include "Validate/Lift/Limits.h"

#include "Validate/Lift/Behaviour.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

std::optional<bool> validate::takesLeast(Operation *op) {
  if (isNamed(op, "arith", "minsi maxsi") || isNamed(op, "affine", "min max"))
    return op->getName().stripDialect().starts_with("min");
  auto test = isa<arith::SelectOp>(op)
                  ? op->getOperand(0).getDefiningOp<arith::CmpIOp>()
                  : nullptr;
  using Comparison = arith::CmpIPredicate;
  if (!test ||
      !llvm::equal(test->getOperands(), op->getOperands().drop_front()) ||
      !llvm::is_contained({Comparison::slt, Comparison::sgt},
                          test.getPredicate()))
    return std::nullopt;
  return test.getPredicate() == Comparison::slt;
}

static bool hasLargeLimit(Operation *op) {
  if (AffineMap map = getAppliedMap(op))
    return llvm::any_of(map.getResults(), [](AffineExpr expr) {
      auto constant = dyn_cast<AffineConstantExpr>(expr);
      return constant && !llvm::isIntN(kLimitBits, constant.getValue());
    });
  return llvm::any_of(op->getOperands(), [](Value operand) {
    APInt constant;
    return matchPattern(operand, m_ConstantInt(&constant)) &&
           !constant.isSignedIntN(kLimitBits);
  });
}

/// Whether the next nest is steered by the result of `op` in place of its
/// operand. Where a maximum only pads a loop, a guard still needs the operand.
static bool hasSmallLimit(Operation *op) {
  AffineMap map = getAppliedMap(op);
  if (!map || op->getNumOperands() != 1 || map.getNumResults() != 2)
    return false;
  Operation *nest = op;
  while (nest && nest->getNumRegions() == 0)
    nest = nest->getNextNode();
  return nest &&
         llvm::none_of(op->getOperand(0).getUsers(), [&](Operation *user) {
           return nest->isAncestor(user) && !asElement(user) &&
                  !isa<arith::IndexCastOp>(user);
         });
}

DenseMap<Value, bool> validate::findLimitedValues(Operation *function,
                                                  bool includesSmall) {
  DenseMap<Value, bool> values;
  auto isLimited = [&](Value operand) { return values.contains(operand); };
  function->walk([&](Operation *op) {
    if (op->getNumResults() != 1 ||
        !op->getResult(0).getType().isIntOrIndex() ||
        !(getAppliedMap(op) || isInDialect(op, "arith")))
      return;
    bool isSmall = includesSmall && hasSmallLimit(op);
    if (isSmall || llvm::any_of(op->getOperands(), isLimited) ||
        (hasLargeLimit(op) && takesLeast(op).has_value()))
      values[op->getResult(0)] = isSmall;
  });
  return values;
}
