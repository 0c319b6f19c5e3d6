// A counter that goes up by 1 while it is below a bound cannot wrap, so such an
// `scf.while` runs the iterations of an `scf.for`.
#include "Compatibility.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// The counter and its bound, if `loop` does nothing before its body but test
/// `counter < bound`.
static std::optional<std::pair<BlockArgument, Value>>
matchLoopTest(scf::WhileOp loop) {
  scf::ConditionOp end = loop.getConditionOp();
  auto test = end.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || &loop.getBeforeBody()->front() != test ||
      test->getNextNode() != end ||
      !llvm::equal(end.getArgs(), loop.getBeforeArguments()))
    return std::nullopt;
  Value low = test.getLhs(), high = test.getRhs();
  if (test.getPredicate() == arith::CmpIPredicate::sgt)
    std::swap(low, high);
  else if (test.getPredicate() != arith::CmpIPredicate::slt)
    return std::nullopt;
  if (low.getParentBlock() != loop.getBeforeBody() ||
      high.getParentBlock() == loop.getBeforeBody() ||
      !isa<BlockArgument>(low) || low.getType().isInteger(1))
    return std::nullopt;
  return std::pair(cast<BlockArgument>(low), high);
}

static bool replaceByCountedLoop(scf::WhileOp loop) {
  auto test = matchLoopTest(loop);
  // An `scf.for` would end the life of a buffer on the stack, and has no place
  // for a claim on the test.
  if (!test || !collectOps(loop, takesStack).empty() ||
      !loop.getConditionOp()->getAttrs().empty())
    return false;
  unsigned position = test->first.getArgNumber();
  Block &body = *loop.getAfterBody();
  auto next = body.back().getOperand(position).getDefiningOp<arith::AddIOp>();
  if (!next || hasFlagsBesidesNsw(next) ||
      next.getLhs() != body.getArgument(position) ||
      !matchPattern(next.getRhs(), m_One()))
    return false;

  auto getOthers = [&](ValueRange all) {
    SmallVector<Value> others(all);
    others.erase(others.begin() + position);
    return others;
  };
  OpBuilder builder(loop);
  Location location = loop.getLoc();
  Value first = loop.getInits()[position], bound = test->second;
  Value last = create<arith::MaxSIOp>(builder, location, first, bound);
  Value one = create<arith::ConstantOp>(
      builder, location, builder.getIntegerAttr(first.getType(), 1));
  Operation *counted = enterScfLoop(builder, location, first, bound, one,
                                    getOthers(loop.getInits()));
  counted->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  auto replace = [&](ValueRange old, Value counter, ValueRange others) {
    old[position].replaceAllUsesWith(counter);
    for (auto [value, other] : llvm::zip(getOthers(old), others))
      value.replaceAllUsesWith(other);
  };
  replace(body.getArguments(), getCounter(counted), getCarried(counted));
  replace(loop.getResults(), last, counted->getResults());
  moveBody(body, builder);
  setYield(counted, getOthers(body.back().getOperands()));
  counted->getRegion(0).front().back().setDiscardableAttrs(
      body.back().getDiscardableAttrDictionary());
  loop.erase();
  return true;
}

bool validate::countWhileLoops(Operation *function) {
  bool hasChanged = false;
  for (Operation *loop : collectOps(
           function, [](Operation *op) { return isa<scf::WhileOp>(op); }))
    hasChanged |= replaceByCountedLoop(cast<scf::WhileOp>(loop));
  return hasChanged;
}
