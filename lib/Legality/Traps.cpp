#include "Legality/Traps.h"

#include "Analysis/Effects.h"
#include "Analysis/Ranges.h"
#include "Build/Branches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;

static bool isAlwaysInBounds(memref::LoadOp load) {
  return llvm::all_of_zip(
      load.getIndices(), load.getMemRefType().getShape(),
      [&](Value index, int64_t size) {
        return size > 0 &&
               inferRanges(index, getIndexWidth(load)).umax().ult(size);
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
  ConstantIntRanges divisor = inferRanges(op->getOperand(1), getIndexWidth(op));
  if (isSigned)
    return !divisor.smin().isStrictlyPositive() && !divisor.smax().slt(-1);
  bool hasItsDivisor = isWrong(op->getOperand(0)) &&
                       !isWrong(op->getOperand(1)) &&
                       isa<affine::AffineForOp>(op->getParentOp());
  return !hasItsDivisor && divisor.umin().isZero();
}
