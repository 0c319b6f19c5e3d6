// The arithmetic is the interpreter's, since MLIR's own folders may be what is
// being validated.
#include "Compatibility.h"
#include "Validate/Interpret/Scalar.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "Validate/Lift/TermReader.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Null unless `op` has a result that is the same number on every machine.
static TypedAttr computeConstant(Operation *op, unsigned indexWidth) {
  SmallVector<Scalar> operands;
  for (Value operand : op->getOperands()) {
    auto constant = operand.getDefiningOp<arith::ConstantOp>();
    if (!constant || !operand.getType().isIntOrIndexOrFloat())
      return nullptr;
    operands.push_back(evaluate(constant, {}, indexWidth).value());
  }
  std::optional<Scalar> result = evaluate(op, operands, indexWidth);
  if (!result || !result->isCertain())
    return nullptr;
  Type type = op->getResult(0).getType();
  if (isa<FloatType>(type)) {
    auto real = llvm::bit_cast<double>(result->bits);
    return std::isnan(real) ? TypedAttr() : FloatAttr::get(type, real);
  }
  return IntegerAttr::get(
      type,
      APInt(64, result->bits)
          .sextOrTrunc(type.isIndex() ? 64 : type.getIntOrFloatBitWidth()));
}

/// The operand that is the result of `op`, if the other one is neutral.
static Value findKeptOperand(Operation *op) {
  auto isNeutral = [&](Value operand) {
    return isNamed(op, "arith", "addi subi ori xori shli shrsi shrui")
               ? matchPattern(operand, m_Zero())
               : isNamed(op, "arith", "muli divsi divui") &&
                     !operand.getType().isInteger(1) &&
                     matchPattern(operand, m_One());
  };
  if (op->getNumOperands() != 2)
    return nullptr;
  if (isNeutral(op->getOperand(1)))
    return op->getOperand(0);
  return commutes(op) && isNeutral(op->getOperand(0)) ? op->getOperand(1)
                                                      : Value();
}

static Value foldApply(affine::AffineApplyOp apply, unsigned indexWidth,
                       OpBuilder &builder) {
  AffineMap map = apply.getMap();
  Operands operands{apply.getOperands(), map.getNumDims()};
  if (Value operand = operands.find(map.getResult(0)))
    return operand;
  auto constant = dyn_cast<AffineConstantExpr>(map.getResult(0));
  return constant && llvm::isIntN(indexWidth, constant.getValue())
             ? buildIndex(builder, apply.getLoc(), constant.getValue())
             : Value();
}

bool validate::foldConstants(Operation *function, unsigned indexWidth) {
  auto mayFold = [](Operation *op) {
    return isa<affine::AffineApplyOp>(op) ||
           (isInDialect(op, "arith") && op->getNumOperands() != 0 &&
            op->getNumResults() == 1 &&
            op->getResult(0).getType().isIntOrIndexOrFloat());
  };
  bool hasChanged = false;
  for (Operation *op : collectOps(function, mayFold)) {
    OpBuilder builder(op);
    Value folded;
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
      folded = foldApply(apply, indexWidth, builder);
    else if (TypedAttr constant = computeConstant(op, indexWidth))
      folded = create<arith::ConstantOp>(builder, op->getLoc(), constant);
    else
      folded = findKeptOperand(op);
    if (!folded || folded.getDefiningOp() == op)
      continue;
    op->getResult(0).replaceAllUsesWith(folded);
    op->erase();
    hasChanged = true;
  }
  return hasChanged;
}
