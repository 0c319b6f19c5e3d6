#include "Validate/Lift/Intervals.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Limits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect::validate;
using llvm::ConstantRange;

/// Definitions are followed on the machine's stack.
static constexpr unsigned kMaxIntervalDepth = 64;

static ConstantRange getBetween(const APInt &least, const APInt &most) {
  return ConstantRange::getNonEmpty(least, most + 1);
}

/// By a positive constant, a rounded quotient grows with the dividend.
static ConstantRange divideEnds(const ConstantRange &dividend,
                                const ConstantRange &divisor,
                                APInt::Rounding rounding) {
  const APInt *constant = divisor.getSingleElement();
  if (!constant || !constant->isStrictlyPositive())
    return ConstantRange::getFull(dividend.getBitWidth());
  using llvm::APIntOps::RoundingSDiv;
  return getBetween(RoundingSDiv(dividend.getSignedMin(), *constant, rounding),
                    RoundingSDiv(dividend.getSignedMax(), *constant, rounding));
}

ConstantRange IntervalFinder::find(AffineExpr expr, Operands operands) {
  if (Value operand = operands.find(expr))
    return find(operand);
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return APInt(64, constant.getValue(), /*isSigned=*/true)
        .sextOrTrunc(terms.indexWidth);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  ConstantRange a = find(binary.getLHS(), operands),
                b = find(binary.getRHS(), operands);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return a.add(b);
  case AffineExprKind::Mul:
    return a.multiply(b);
  case AffineExprKind::Mod:
    return b.getSignedMin().isStrictlyPositive()
               ? ConstantRange(APInt::getZero(terms.indexWidth),
                               b.getSignedMax())
               : ConstantRange::getFull(terms.indexWidth);
  case AffineExprKind::FloorDiv:
    return divideEnds(a, b, APInt::Rounding::DOWN);
  default:
    return divideEnds(a, b, APInt::Rounding::UP);
  }
}

ConstantRange IntervalFinder::findForArithmetic(Operation *op, unsigned width) {
  if (std::optional<bool> isMin = takesLeast(op)) {
    ConstantRange a = find(op->getOperands().take_back(2)[0]),
                  b = find(op->getOperands().back());
    return *isMin ? a.smin(b) : a.smax(b);
  }
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return find(select.getTrueValue())
        .unionWith(find(select.getFalseValue()), ConstantRange::Signed);
  if (isNamed(op, "arith", "index_cast extsi trunci"))
    return find(op->getOperand(0)).sextOrTrunc(width);
  if (isNamed(op, "arith", "index_castui extui"))
    return find(op->getOperand(0)).zextOrTrunc(width);
  if (isNamed(op, "arith", "floordivsi ceildivsi"))
    return divideEnds(find(op->getOperand(0)), find(op->getOperand(1)),
                      isa<arith::FloorDivSIOp>(op) ? APInt::Rounding::DOWN
                                                   : APInt::Rounding::UP);
  using Rule = ConstantRange (ConstantRange::*)(const ConstantRange &) const;
  Rule rule = llvm::StringSwitch<Rule>(op->getName().stripDialect())
                  .Case("addi", &ConstantRange::add)
                  .Case("subi", &ConstantRange::sub)
                  .Case("muli", &ConstantRange::multiply)
                  .Case("divsi", &ConstantRange::sdiv)
                  .Case("divui", &ConstantRange::udiv)
                  .Case("remsi", &ConstantRange::srem)
                  .Case("remui", &ConstantRange::urem)
                  .Case("andi", &ConstantRange::binaryAnd)
                  .Case("ori", &ConstantRange::binaryOr)
                  .Case("xori", &ConstantRange::binaryXor)
                  .Case("shli", &ConstantRange::shl)
                  .Case("shrsi", &ConstantRange::ashr)
                  .Case("shrui", &ConstantRange::lshr)
                  .Case("minui", &ConstantRange::umin)
                  .Case("maxui", &ConstantRange::umax)
                  .Default(nullptr);
  return rule ? (find(op->getOperand(0)).*rule)(find(op->getOperand(1)))
              : ConstantRange::getFull(width);
}

ConstantRange IntervalFinder::findForResult(OpResult result, unsigned width) {
  Operation *op = result.getOwner();
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant)))
    return constant.sextOrTrunc(width);
  if (isInDialect(op, "arith"))
    return findForArithmetic(op, width);
  if (isNamed(op, "memref", "dim") || isNamed(op, "tensor", "dim"))
    return getBetween(APInt::getZero(width), APInt::getSignedMaxValue(width));
  // The dialect allows a GPU no more threads or blocks.
  if (isNamed(op, "gpu", "thread_id block_id lane_id block_dim grid_dim") &&
      width > 32)
    return ConstantRange::getFull(32).zeroExtend(width);
  std::optional<ConstantRange> all;
  if (AffineMap map = getAppliedMap(op)) {
    for (AffineExpr expr : map.getResults()) {
      ConstantRange own = find(expr, {op->getOperands(), map.getNumDims()});
      all = isNamed(op, "affine", "min") ? all.value_or(own).smin(own)
                                         : all.value_or(own).smax(own);
    }
  } else if (isNamed(op, "scf", "if") || isNamed(op, "affine", "if")) {
    for (Region &arm : op->getRegions()) {
      ConstantRange own =
          find(arm.front().back().getOperand(result.getResultNumber()));
      all = all.value_or(own).unionWith(own, ConstantRange::Signed);
    }
  }
  return all.value_or(ConstantRange::getFull(width));
}

ConstantRange IntervalFinder::find(Value integer) {
  if (auto found = intervals.find(integer); found != intervals.end())
    return found->second;
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  unsigned width = terms.getWidth(integer.getType());
  ConstantRange interval = ConstantRange::getEmpty(width);
  if (auto result = dyn_cast<OpResult>(integer);
      result && nesting < kMaxIntervalDepth)
    interval = findForResult(result, width);
  // An operation that is never defined may stand where it never runs.
  if (interval.isEmptySet())
    interval = ConstantRange::getFull(width);
  intervals.try_emplace(integer, interval);
  return interval;
}
