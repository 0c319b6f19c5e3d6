#include "Analysis/Counters.h"

#include "Analysis/Effects.h"
#include "Analysis/Ranges.h"
#include "Analysis/Speculation.h"
#include "polyhedral/Analysis/Ranges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using arith::CmpIPredicate;

/// How many operations may compute an invariant, or a step.
static constexpr unsigned kMaxOperationsFollowed = 32;
/// A greater step or offset is not taken, so sums of a few cannot overflow.
static constexpr int64_t kMaxCounterStep = int64_t(1) << 40;

bool polyperfect::isInvariantIn(Value value, Operation *loop) {
  llvm::SmallSetVector<Value, 8> reached;
  reached.insert(value);
  for (size_t k = 0; k < reached.size(); ++k) {
    if (!loop->isAncestor(Value(reached[k]).getParentRegion()->getParentOp()))
      continue;
    Operation *op = reached[k].getDefiningOp();
    if (!op || k > kMaxOperationsFollowed || !isSafeToHoist(op, loop) ||
        mayYieldPoisonWithoutFlags(op))
      return false;
    reached.insert(op->operand_begin(), op->operand_end());
  }
  return true;
}

/// `value` of `loop` in the terms of its head and its tail, while it goes on.
static Value followEdges(Value value, CountedWhile loop) {
  if (auto argument = dyn_cast<BlockArgument>(value);
      argument && argument.getOwner() == loop.loop.getAfterBody())
    value = loop.loop.getConditionOp().getArgs()[argument.getArgNumber()];
  if (loop.branch && value.getDefiningOp() == loop.branch)
    value = loop.goesOn->getTerminator()->getOperand(
        cast<OpResult>(value).getResultNumber());
  return value;
}

Value CountedWhile::getNext(BlockArgument argument) const {
  return followEdges(
      scf::WhileOp(loop).getYieldOp().getOperand(argument.getArgNumber()),
      *this);
}

namespace {

/// A value as another one plus a constant.
struct ConstantSum {
  ConstantSum(Value value, const CountedWhile &loop) : base(value) {
    for (unsigned k = 0; k < kMaxOperationsFollowed; ++k) {
      base = followEdges(base, loop);
      Operation *op = base.getDefiningOp();
      if (!op || !loop.loop->isAncestor(op) || !takeConstantFrom(op))
        return;
    }
  }

  bool takeConstantFrom(Operation *op) {
    StringRef name = getArithName(op);
    if (name != "addi" && name != "subi")
      return false;
    APInt addend;
    bool isSecond = matchPattern(op->getOperand(1), m_ConstantInt(&addend));
    if ((!isSecond &&
         (name == "subi" ||
          !matchPattern(op->getOperand(0), m_ConstantInt(&addend)))) ||
        addend.abs().ugt(kMaxCounterStep))
      return false;
    constant += addend.getSExtValue() * (name == "addi" ? 1 : -1);
    base = op->getOperand(isSecond ? 0 : 1);
    auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
    isNsw &= flags && flags.hasNoSignedWrap();
    isNuw &= flags && flags.hasNoUnsignedWrap() && !addend.isNegative();
    return true;
  }

  Value base;
  int64_t constant = 0;
  bool isNsw = true, isNuw = true;
};

} // namespace

std::optional<int64_t> CountedWhile::findOffset(Value value) const {
  ConstantSum sum(value, *this);
  return sum.base == counter ? std::optional(sum.constant) : std::nullopt;
}

/// Takes negations off `test`, and flips `outcome` for each.
static Value stripNegations(Value test, bool &outcome) {
  while (auto negation = test.getDefiningOp<arith::XOrIOp>()) {
    if (!matchPattern(negation.getRhs(), m_One()))
      break;
    test = negation.getLhs();
    outcome = !outcome;
  }
  return test;
}

/// The comparison that decides whether `loop` goes on, which it does on
/// `outcome`. Sets the branch of `loop`, if it has one.
static arith::CmpIOp findWhileTest(CountedWhile &loop, bool &outcome) {
  scf::ConditionOp end = loop.loop.getConditionOp();
  outcome = true;
  Value test = stripNegations(end.getCondition(), outcome);
  auto narrowing = test.getDefiningOp<arith::TruncIOp>();
  Operation *last = end->getPrevNode();
  while (last && last->hasOneUse() &&
         (last == narrowing || last == end.getCondition().getDefiningOp()))
    last = last->getPrevNode();
  auto branch = dyn_cast_if_present<scf::IfOp>(last);
  if (!branch || !branch.elseBlock())
    return test.getDefiningOp<arith::CmpIOp>();

  // The branch may yield a flag that tells which side ran.
  auto flag = dyn_cast<OpResult>(narrowing ? narrowing.getIn() : test);
  if (APInt onThen, onElse;
      flag && flag.getOwner() == branch &&
      matchPattern(branch.thenYield().getOperand(flag.getResultNumber()),
                   m_ConstantInt(&onThen)) &&
      matchPattern(branch.elseYield().getOperand(flag.getResultNumber()),
                   m_ConstantInt(&onElse)) &&
      onThen[0] != onElse[0]) {
    outcome = outcome == onThen[0];
    test = branch.getCondition();
  }
  if (test == branch.getCondition()) {
    loop.branch = branch;
    loop.goesOn = outcome ? branch.thenBlock() : branch.elseBlock();
    loop.leaves = outcome ? branch.elseBlock() : branch.thenBlock();
  }
  return stripNegations(test, outcome).getDefiningOp<arith::CmpIOp>();
}

/// Chooses the part of `loop` that is its body. Fails if two must be.
static bool findWhileBody(CountedWhile &loop) {
  auto allOf = [&](Block *block, function_ref<bool(Operation *)> holds) {
    return !block ||
           llvm::all_of(block->without_terminator(), [&](Operation &op) {
             return &op == loop.branch || holds(&op);
           });
  };
  auto hasNoLoop = [](Operation *op) {
    return !op->walk([](LoopLikeOpInterface) {
                return WalkResult::interrupt();
              }).wasInterrupted();
  };
  Block *head = loop.loop.getBeforeBody(), *after = loop.loop.getAfterBody();
  loop.testsLast = !allOf(head, isSafeToSpeculate) &&
                   allOf(loop.goesOn, isSafeToSpeculate) &&
                   allOf(after, isSafeToSpeculate);
  bool isInBranch = !allOf(loop.goesOn, hasNoLoop);
  loop.body = loop.testsLast ? head : isInBranch ? loop.goesOn : after;
  return allOf(loop.leaves, hasNoLoop) &&
         (loop.testsLast || allOf(head, hasNoLoop)) &&
         (!isInBranch || allOf(after, hasNoLoop));
}

/// Whether something in `loop` may end the program.
static bool mayEndProgram(Operation *loop) {
  auto visit = [](Operation *op) {
    return hasOpaqueEffect(op) ? WalkResult::interrupt()
                               : WalkResult::advance();
  };
  return loop->walk(visit).wasInterrupted();
}

namespace {

/// Shows that the counter of a loop cannot wrap around before its bound.
class WrapCheck {
public:
  WrapCheck(CountedWhile loop, bool isUnsigned)
      : loop(loop), isUp(loop.step > 0), stride(std::abs(loop.step)) {
    unsigned indexWidth = getIndexWidth(loop.loop);
    held = Interval::ofWidth(getWidth(loop.getBound().getType(), indexWidth),
                             isUnsigned);
    first = inferRange(loop.loop.getInits()[loop.counter.getArgNumber()],
                       isUnsigned, indexWidth) +
            Interval{loop.offset, loop.offset};
    bound = inferRange(loop.getBound(), isUnsigned, indexWidth);
  }

  /// For a test by `<`, `<=`, `>` or `>=`.
  bool stopsInTime() const {
    int64_t overshoot = stride - 1 + loop.isInclusive;
    // With such a step, a counter that wraps once has missed all values that
    // would stop it, and misses them again. No run has such a bound, then.
    return held.contains(bound + Interval{0, overshoot} * (isUp ? 1 : -1)) ||
           isFarFromEnd() ||
           (llvm::isPowerOf2_64(stride) && bound.least < bound.greatest &&
            !mayEndProgram(loop.loop));
  }

  /// For a test by `!=`: whether it meets the bound before it passes it.
  bool meetsBound(bool isFlagged) const {
    Interval distance = (bound + first * -1) * (isUp ? 1 : -1);
    if (held.contains(first) && distance.least >= 0 &&
        (stride == 1 ||
         (distance.least == distance.greatest && distance.least % stride == 0)))
      return true;
    // Else it would overflow, or run for too long.
    return (isFlagged || isFarFromEnd()) && !mayEndProgram(loop.loop);
  }

private:
  bool isFarFromEnd() const {
    return held.contains(first + Interval{0, poly::kMaxIterations} * loop.step);
  }

  CountedWhile loop;
  bool isUp;
  int64_t stride;
  Interval held, first, bound;
};

} // namespace

std::variant<CountedWhile, StringRef>
polyperfect::readCountedWhile(scf::WhileOp op) {
  CountedWhile loop{op};
  bool outcome = true;
  arith::CmpIOp test = findWhileTest(loop, outcome);
  if (!test || !op->isAncestor(test))
    return "its test is no comparison of a counter";
  CmpIPredicate order = outcome ? test.getPredicate()
                                : arith::invertPredicate(test.getPredicate());

  // An argument that is passed on as it is stands for its first value.
  auto readBound = [&](unsigned side) -> OpOperand * {
    OpOperand &operand = test->getOpOperand(side);
    auto argument = dyn_cast<BlockArgument>(operand.get());
    if (argument && argument.getOwner() == op.getBeforeBody() &&
        loop.getNext(argument) == argument)
      return &op->getOpOperand(argument.getArgNumber());
    return isInvariantIn(operand.get(), op) ? &operand : nullptr;
  };
  bool isSwapped = !readBound(1);
  loop.bound = readBound(isSwapped ? 0 : 1);
  if (!loop.bound)
    return "its bound may change from one iteration to the next";
  ConstantSum tested(test->getOperand(isSwapped ? 1 : 0), loop);
  loop.counter = dyn_cast<BlockArgument>(tested.base);
  if (!loop.counter || loop.counter.getOwner() != op.getBeforeBody())
    return "its test is no comparison of a counter";
  ConstantSum next(loop.getNext(loop.counter), loop);
  unsigned width = getWidth(loop.getBound().getType(), getIndexWidth(op));
  loop.step = next.constant;
  loop.offset = tested.constant;
  if (next.base != loop.counter || loop.step == 0 || width > 64 ||
      !llvm::isIntN(width, std::abs(loop.step)) ||
      !llvm::isIntN(width, loop.offset))
    return "its counter has no constant step";
  if (!findWhileBody(loop))
    return "it has loops on one side of its test, and effects on the other";
  // The bounds are now used before the first iteration.
  if (loop.testsLast && mayEndProgram(op) &&
      (mayBePoison(op.getInits()[loop.counter.getArgNumber()]) ||
       mayBePoison(loop.getBound())))
    return "its bounds may be poison if its body ends the program";

  auto isFlagged = [&] {
    return loop.isUnsigned ? next.isNuw && tested.isNuw
                           : next.isNsw && tested.isNsw;
  };
  if (order == CmpIPredicate::ne) {
    for (bool isUnsigned : {false, true}) {
      loop.isUnsigned = isUnsigned;
      loop.isFlagged = isFlagged();
      if (WrapCheck(loop, isUnsigned).meetsBound(loop.isFlagged))
        return loop;
    }
    loop.isUnsigned = loop.isFlagged = false;
    loop.untilEqual = true;
    if (std::abs(loop.step) == 1)
      return loop;
    return "its counter may step over its bound";
  }
  StringRef name = arith::stringifyCmpIPredicate(order);
  loop.isUnsigned = name[0] == 'u';
  loop.isInclusive = name.back() == 'e';
  loop.isFlagged = isFlagged();
  bool isBelow = (name[1] == 'l') != isSwapped;
  if (order == CmpIPredicate::eq || isBelow != (loop.step > 0))
    return "its counter does not move towards its bound";
  if (!loop.isFlagged && !WrapCheck(loop, loop.isUnsigned).stopsInTime())
    return "its counter may wrap around before it reaches its bound";
  return loop;
}
