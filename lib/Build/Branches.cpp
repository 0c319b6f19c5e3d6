#include "Build/Branches.h"

#include "Analysis/Effects.h"
#include "Analysis/EnclosingContext.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

bool polyperfect::isBranch(Operation *op) {
  return isa<AffineIfOp, scf::IfOp>(op);
}

bool polyperfect::definesAffineOperand(Operation *op) {
  return llvm::any_of(op->getResults(),
                      [](Value result) { return isValidDim(result); });
}

/// Builds the operation of `state` in front of `branch`, with its regions.
static Operation *takeSides(RewriterBase &rewriter, OperationState &state,
                            Operation *branch) {
  state.addRegion();
  state.addRegion();
  Operation *fresh = rewriter.create(state);
  for (auto [from, to] : llvm::zip(branch->getRegions(), fresh->getRegions()))
    rewriter.inlineRegionBefore(from, to, to.end());
  return fresh;
}

Value polyperfect::buildIndex(OpBuilder &builder, Location location,
                              AffineExpr expr, unsigned numDims,
                              ValueRange operands) {
  AffineMap map = AffineMap::get(numDims, operands.size() - numDims, expr);
  SmallVector<Value> used(operands);
  canonicalizeMapAndOperands(&map, &used);
  if (map.isSingleConstant())
    return create<arith::ConstantIndexOp>(builder, location,
                                          map.getSingleConstantResult());
  if (isa<AffineDimExpr, AffineSymbolExpr>(map.getResult(0)))
    return used.front();
  return create<AffineApplyOp>(builder, location, map, used);
}

/// Sorts the terms of `expr` by sign, so that it equals `plus - minus`.
static void splitBySign(AffineExpr expr, AffineExpr &plus, AffineExpr &minus) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (expr.getKind() == AffineExprKind::Add) {
    splitBySign(binary.getLHS(), plus, minus);
    splitBySign(binary.getRHS(), plus, minus);
    return;
  }
  auto factor = dyn_cast<AffineConstantExpr>(
      expr.getKind() == AffineExprKind::Mul ? binary.getRHS() : expr);
  if (factor && factor.getValue() < 0 && factor.getValue() != INT64_MIN)
    minus = minus - expr;
  else
    plus = plus + expr;
}

/// Whether `expr`, a part of a constraint of `guard`, can be computed apart
/// from the rest without leaving the range of `index`.
static bool fitsIndex(AffineExpr expr, AffineIfOp guard) {
  if (!isa<AffineBinaryOpExpr>(expr))
    return true;
  IndexReader reader(guard);
  poly::Scop around;
  readEnclosingContext(guard, reader, around);
  std::optional<poly::Expr> value = reader.read(
      expr, guard.getIntegerSet().getNumDims(), guard->getOperands());
  return value && reader.getRanges().fits(*value);
}

Value polyperfect::buildCondition(OpBuilder &builder, AffineIfOp guard) {
  Location location = guard.getLoc();
  IntegerSet set = guard.getIntegerSet();
  ValueRange operands = guard->getOperands();
  Value all;
  for (auto [constraint, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    AffineExpr zero = builder.getAffineConstantExpr(0);
    AffineExpr left = zero, right = zero;
    // `a > b` needs no adder, which `a >= b + 1` does.
    auto sum = dyn_cast<AffineBinaryOpExpr>(constraint);
    bool isStrict = !isEquality && sum &&
                    sum.getKind() == AffineExprKind::Add && sum.getRHS() == -1;
    splitBySign(isStrict ? sum.getLHS() : constraint, left, right);
    // The whole is what an `affine.if` computes, so it is always right.
    if (!fitsIndex(left, guard) || !fitsIndex(right, guard))
      std::tie(left, right, isStrict) = std::tuple(constraint, zero, false);
    using Predicate = arith::CmpIPredicate;
    Predicate predicate = isStrict ? Predicate::sgt : Predicate::sge;
    if (left.isSymbolicOrConstant() && !right.isSymbolicOrConstant()) {
      std::swap(left, right);
      predicate = isStrict ? Predicate::slt : Predicate::sle;
    }
    Value lhs = buildIndex(builder, location, left, set.getNumDims(), operands);
    Value rhs =
        buildIndex(builder, location, right, set.getNumDims(), operands);
    Value holds = create<arith::CmpIOp>(
        builder, location, isEquality ? Predicate::eq : predicate, lhs, rhs);
    all = all ? create<arith::AndIOp>(builder, location, all, holds) : holds;
  }
  return all ? all
             : create<arith::ConstantOp>(builder, location,
                                         builder.getBoolAttr(true));
}

Value polyperfect::buildNegation(OpBuilder &builder, Location location,
                                 Value condition) {
  if (auto compare = condition.getDefiningOp<arith::CmpIOp>())
    return create<arith::CmpIOp>(builder, location,
                                 arith::invertPredicate(compare.getPredicate()),
                                 compare.getLhs(), compare.getRhs());
  Value no =
      create<arith::ConstantOp>(builder, location, builder.getBoolAttr(false));
  return create<arith::CmpIOp>(builder, location, arith::CmpIPredicate::eq,
                               condition, no);
}

void polyperfect::inlineSide(RewriterBase &rewriter, Block *side,
                             Operation *place) {
  Operation *branch = side->getParentOp(), *yield = side->getTerminator();
  rewriter.inlineBlockBefore(side, place);
  rewriter.replaceOp(branch, yield->getOperands());
  rewriter.eraseOp(yield);
}

bool polyperfect::convertToScfIfs(RewriterBase &rewriter, AffineForOp loop) {
  SmallVector<AffineIfOp> guards;
  loop.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<AffineIfOp>(op) && !definesAffineOperand(op))
      guards.push_back(cast<AffineIfOp>(op));
    return isa<AffineForOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  for (AffineIfOp guard : guards) {
    rewriter.setInsertionPoint(guard);
    Value condition = buildCondition(rewriter, guard);
    OperationState state(guard.getLoc(), scf::IfOp::getOperationName(),
                         condition, guard->getResultTypes());
    for (NamedAttribute attribute : guard->getDiscardableAttrs())
      if (attribute.getName() != AffineIfOp::getConditionAttrStrName())
        state.attributes.push_back(attribute);
    Operation *branch = takeSides(rewriter, state, guard);
    for (Region &side : branch->getRegions()) {
      for (Block &block : side) {
        Operation *yield = block.getTerminator();
        rewriter.setInsertionPoint(yield);
        create<scf::YieldOp>(rewriter, yield->getLoc(), yield->getOperands());
        rewriter.eraseOp(yield);
      }
    }
    rewriter.replaceOp(guard, branch);
  }
  return !guards.empty();
}
