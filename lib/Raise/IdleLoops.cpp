#include "Raise/IdleLoops.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

namespace {

class IdleLoopShortener {
public:
  IdleLoopShortener(RewriterBase &rewriter, const LoopTree &tree)
      : rewriter(rewriter), tree(tree) {}

  void run() {
    visit(*tree.getRoot().getBody(), {}, /*hasCodeAround=*/false);
    DenseSet<Value> related;
    for (AffineForOp loop : tree.getLoops())
      for (Value symbol : loop.getControlOperands())
        if (!gated.contains(loop) || isUsedAround(symbol, loop))
          related.insert(symbol);
    for (auto &[loop, gates] : gated)
      if (llvm::none_of(loop.getControlOperands(),
                        [&](Value symbol) { return related.contains(symbol); }))
        shorten(loop, gates);
  }

private:
  bool isUsedAround(Value symbol, Operation *op) const {
    while (op != tree.getRoot())
      if (op = op->getParentOp(); llvm::is_contained(op->getOperands(), symbol))
        return true;
    return false;
  }

  /// `gates` are the regions around `block` that only some sizes enter.
  void visit(Block &block, SmallVector<Region *> gates, bool hasCodeAround) {
    hasCodeAround |=
        llvm::count_if(block.without_terminator(), [](Operation &op) {
          return !isSafeToSpeculate(&op);
        }) > 1;
    for (Operation &op : block) {
      if (!tree.isMember(&op))
        continue;
      bool isGate = hasCodeAround && dependsOnSizes(&op);
      for (Region &region : op.getRegions()) {
        SmallVector<Region *> own = gates;
        if (isGate)
          own.push_back(&region);
        if (!region.empty())
          visit(region.front(), std::move(own), hasCodeAround);
      }
      if (auto loop = dyn_cast<AffineForOp>(op);
          loop && !gates.empty() && dependsOnSizes(loop))
        gated[loop] = gates;
    }
  }

  /// Whether a test before the nest tells if `member` runs, and is no constant.
  bool dependsOnSizes(Operation *member) const {
    ValueRange operands = member->getOperands();
    bool mayTrap = false;
    auto check = [&](AffineExpr expr) { mayTrap |= mayDivideByZero(expr); };
    if (auto loop = dyn_cast<AffineForOp>(member)) {
      operands = loop.getControlOperands();
      loop.getLowerBoundMap().walkExprs(check);
      loop.getUpperBoundMap().walkExprs(check);
    } else if (auto branch = dyn_cast<AffineIfOp>(member)) {
      branch.getIntegerSet().walkExprs(check);
    }
    return !mayTrap && !operands.empty() &&
           llvm::none_of(operands, [&](Value operand) {
             return tree.defines(operand) || mayBePoison(operand);
           });
  }

  /// Equal bounds must stay one symbol, so that siblings still match.
  template <typename Op, typename... Args>
  Value build(Args... args) {
    Operation *op = create<Op>(rewriter, tree.getRoot().getLoc(), args...);
    for (Operation *known : built)
      if (OperationEquivalence::isEquivalentTo(
              op, known, OperationEquivalence::exactValueMatch, nullptr,
              OperationEquivalence::IgnoreLocations)) {
        rewriter.eraseOp(op);
        return known->getResult(0);
      }
    built.push_back(op);
    return op->getResult(0);
  }

  template <typename Extreme>
  Value buildBound(AffineBound bound) {
    AffineMap map = bound.getMap();
    if (map.isSingleConstant())
      return build<arith::ConstantIndexOp>(map.getSingleConstantResult());
    if (map.getNumInputs() == 1 && map.getNumResults() == 1 &&
        isa<AffineSymbolExpr>(map.getResult(0)))
      return bound.getOperand(0);
    if (map.getNumResults() == 1)
      return build<AffineApplyOp>(map, ValueRange(bound.getOperands()));
    return build<Extreme>(map, ValueRange(bound.getOperands()));
  }

  Value buildTest(Operation *member) {
    if (auto branch = dyn_cast<AffineIfOp>(member))
      return buildCondition(rewriter, branch);
    auto loop = dyn_cast<AffineForOp>(member);
    if (!loop)
      return member->getOperand(0);
    Value lower = buildBound<AffineMaxOp>(loop.getLowerBound());
    return build<arith::CmpIOp>(arith::CmpIPredicate::slt, lower,
                                buildBound<AffineMinOp>(loop.getUpperBound()));
  }

  void shorten(AffineForOp loop, ArrayRef<Region *> gates) {
    rewriter.setInsertionPoint(tree.getRoot());
    Value lower = buildBound<AffineMaxOp>(loop.getLowerBound());
    Value upper = buildBound<AffineMinOp>(loop.getUpperBound());
    for (Region *gate : gates) {
      Value &test = tests[gate->getParentOp()];
      if (!test)
        test = buildTest(gate->getParentOp());
      upper = gate->getRegionNumber() == 0
                  ? build<arith::SelectOp>(test, upper, lower)
                  : build<arith::SelectOp>(test, lower, upper);
    }
    rewriter.modifyOpInPlace(loop, [&] {
      loop.setUpperBound(upper, rewriter.getSymbolIdentityMap());
    });
  }

  RewriterBase &rewriter;
  const LoopTree &tree;
  /// Inner loops first, since a test reads the bounds of an outer one.
  llvm::MapVector<AffineForOp, SmallVector<Region *>> gated;
  DenseMap<Operation *, Value> tests;
  SmallVector<Operation *> built;
};

} // namespace

void polyperfect::shortenIdleLoops(RewriterBase &rewriter,
                                   const LoopTree &tree) {
  OpBuilder::InsertionGuard guard(rewriter);
  IdleLoopShortener(rewriter, tree).run();
}
