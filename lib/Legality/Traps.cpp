#include "Legality/Traps.h"

#include "Analysis/Effects.h"
#include "Forms/Branches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;
using namespace polyperfect;

/// How many operations deep a range is inferred; a mask is rarely further.
static constexpr unsigned kMaxRangeDepth = 4;

/// The range of the integer `value`, whatever is loaded from memory.
static ConstantIntRanges inferRange(Value value,
                                    unsigned depth = kMaxRangeDepth) {
  ConstantIntRanges range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto source = value.getDefiningOp<InferIntRangeInterface>();
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  if (depth == 0 || !source ||
      !isa<arith::ArithDialect>(source->getDialect()) ||
      !llvm::all_of(source->getOperandTypes(), isInteger))
    return range;
  SmallVector<IntegerValueRange> arguments;
  for (Value operand : source->getOperands())
    arguments.emplace_back(inferRange(operand, depth - 1));
  source.inferResultRangesFromOptional(
      arguments, [&](Value result, const IntegerValueRange &inferred) {
        if (result == value && !inferred.isUninitialized())
          range = inferred.getValue();
      });
  return range;
}

static bool isAlwaysInBounds(memref::LoadOp load) {
  return llvm::all_of_zip(load.getIndices(), load.getMemRefType().getShape(),
                          [](Value index, int64_t size) {
                            return size > 0 &&
                                   inferRange(index).umax().ult(size);
                          });
}

bool legality::mayTrap(Operation *op, function_ref<bool(Value)> isWrong) {
  if (isSafeToSpeculate(op) || isBranch(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return false;
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return isWrong(load.getMemRef()) || !isAlwaysInBounds(load);
  bool isUnsigned = isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op);
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
                      arith::FloorDivSIOp>(op);
  if ((!isUnsigned && !isSigned) || !op->getResult(0).getType().isIntOrIndex())
    return true;
  ConstantIntRanges divisor = inferRange(op->getOperand(1));
  if (isSigned)
    return !divisor.smin().isStrictlyPositive() && !divisor.smax().slt(-1);
  bool hasItsDivisor = isWrong(op->getOperand(0)) &&
                       !isWrong(op->getOperand(1)) &&
                       isa<affine::AffineForOp>(op->getParentOp());
  return !hasItsDivisor && divisor.umin().isZero();
}
