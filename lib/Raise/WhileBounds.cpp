#include "Raise/WhileBounds.h"

#include "Analysis/Effects.h"
#include "Analysis/Symbols.h"
#include "Build/Indices.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

WhileBounds::WhileBounds(OpBuilder &builder, const CountedWhile &counted,
                         Value bound, IndexReader &reader)
    : builder(builder), loop(counted), reader(reader),
      location(loop.loop.getLoc()), indexWidth(getIndexWidth(loop.loop)) {
  width = getWidth(bound.getType(), indexWidth);
  Value start = loop.loop.getInits()[loop.counter.getArgNumber()];
  for (Operation *op = loop.loop;
       !isa<FunctionOpInterface>(op) && op->getParentOp();
       op = op->getParentOp()) {
    BranchTest test = reader.readTest(*op->getParentRegion());
    for (const poly::Clause &clause : test.condition.clauses())
      if (!clause.isNegated)
        naturals.push_back(clause.constraints.front().expr);
  }
  // A test by `!=` is one by `<` if the counter starts on that side.
  if (loop.untilEqual &&
      fits(reader.read(start) + loop.offset, width, /*isUnsigned=*/false)) {
    loop.untilEqual = loop.step > 0 ? !isKnownBelow(start, bound, loop.offset)
                                    : !isKnownBelow(bound, start, -loop.offset);
  }
  if (loop.untilEqual || !followCounter(start, bound))
    countTrips(start, bound);
}

Value WhileBounds::getConstant(Value like, int64_t value) {
  Type type = like.getType();
  APInt bits = APInt(64, value, true).sextOrTrunc(getWidth(type, 64));
  return create<arith::ConstantOp>(builder, location,
                                   builder.getIntegerAttr(type, bits));
}

Value WhileBounds::add(Value value, int64_t constant) {
  return build<arith::AddIOp>(value, getConstant(value, constant));
}

/// Reverses the order of all integers, which a negation would not.
Value WhileBounds::complement(Value value) {
  return build<arith::SubIOp>(getConstant(value, -1), value);
}

/// Also by each of the tests around the loop, such as the one that guards a
/// loop which tests last.
Interval WhileBounds::rangeOf(const Expr &expr) const {
  const poly::Ranges &ranges = reader.getRanges();
  Interval range = ranges.of(expr);
  for (const Expr &natural : naturals)
    range = range & Interval{ranges.of(expr - natural).least,
                             ranges.of(expr + natural).greatest};
  return range;
}

bool WhileBounds::fits(const Expr &expr, unsigned bits, bool isUnsigned) const {
  return Interval::ofWidth(bits, isUnsigned).contains(rangeOf(expr));
}

/// Whether `a + gap <= b`.
bool WhileBounds::isKnownBelow(Value a, Value b, int64_t gap) {
  return rangeOf(reader.read(b) - reader.read(a)).least >= gap;
}

/// Makes the new counter the input's, or its complement if that counts down.
/// Fails if a bound might wrap around.
bool WhileBounds::followCounter(Value start, Value bound) {
  bool isUp = loop.step > 0, isUnsigned = loop.isUnsigned;
  // The loop has the iterations in which the counter is short of the bound plus
  // this.
  int64_t shift = (loop.testsLast ? loop.step : 0) - loop.offset +
                  (loop.isInclusive ? (isUp ? 1 : -1) : 0);
  Expr first = reader.read(start, isUnsigned);
  bool startsExactly =
      loop.isFlagged || fits(first + loop.offset, width, isUnsigned);
  if (width + 3 <= indexWidth) {
    // An index has room for all sums.
    auto widen = [&](Value value) {
      return resize(builder, value, builder.getIndexType(), isUnsigned);
    };
    start = startsExactly ? widen(start)
                          : add(widen(add(start, loop.offset)), -loop.offset);
    bound = widen(bound);
  } else {
    auto isSigned = [&](const Expr &expr) { return fits(expr, width, false); };
    if (!startsExactly || !isSigned(first) ||
        (loop.testsLast && !isSigned(first + (isUp ? 1 : -1))))
      return false;
    Expr end = reader.read(bound, isUnsigned);
    // The new loop steps once more, which the input may not have done.
    if (std::abs(loop.step) > 1 &&
        loop.offset != (loop.testsLast ? loop.step : 0) &&
        !isSigned(end + shift + loop.step))
      return false;
    if (!isSigned(end) || !isSigned(end + shift)) {
      // No run gets near the end of the type, so the bound can stop short of
      // it.
      Interval all = Interval::ofWidth(width);
      Interval reached = rangeOf(first) +
                         Interval{0, poly::kMaxIterations} * loop.step +
                         Interval{-1, 1} * (std::abs(shift) + 1);
      bool isAtFarEnd = isUnsigned || (shift > 0) == isUp;
      if ((isUnsigned && !isUp) || (isAtFarEnd && !all.contains(reached)))
        return false;
      Value most = getConstant(bound, int64_t(all.greatest) -
                                          std::max<int64_t>(shift, 0));
      bound = isUnsigned ? build<arith::MinUIOp>(bound, most)
              : shift > 0
                  ? build<arith::MinSIOp>(bound, most)
                  : build<arith::MaxSIOp>(
                        bound, getConstant(bound, int64_t(all.least) - shift));
    }
  }

  lower = start;
  upper = add(bound, shift);
  bool runsAnyway = !loop.testsLast || (isUp ? isKnownBelow(lower, upper, 1)
                                             : isKnownBelow(upper, lower, 1));
  if (!isUp) {
    // From 0 if that cannot wrap, as a person would write it.
    bool startsAtZero = reader.getRanges().isWithin(
        reader.read(lower) - reader.read(upper) - loop.step,
        Interval::ofWidth(getWidth(lower.getType(), indexWidth)));
    factor = -1;
    origin = startsAtZero ? start : getConstant(start, -1);
    lower = startsAtZero ? getConstant(start, 0) : complement(start);
    upper = build<arith::SubIOp>(origin, upper);
  }
  if (!runsAnyway)
    upper = build<arith::MaxSIOp>(upper, add(lower, 1));
  step = getConstant(lower, std::abs(loop.step));
  return true;
}

void WhileBounds::countTrips(Value start, Value bound) {
  Value from = add(start, loop.offset), to = bound;
  if (loop.step < 0)
    std::swap(from, to);
  Type wide = indexWidth == 64 ? Type(builder.getIndexType())
                               : Type(builder.getI64Type());
  Value trips = resize(builder, build<arith::SubIOp>(to, from), wide,
                       /*isUnsigned=*/true);
  // MLIR folds an index in 64 bits, whatever its width.
  if (width < 64 && start.getType().isIndex())
    trips = build<arith::AndIOp>(trips,
                                 getConstant(trips, (int64_t(1) << width) - 1));
  lower = getConstant(trips, 0);
  step = getConstant(trips, 1);
  // The tests that pass after the first one.
  if (!loop.untilEqual)
    trips = build<arith::DivUIOp>(add(trips, loop.isInclusive ? 0 : -1),
                                  getConstant(trips, std::abs(loop.step)));
  if (width > 56 || !loop.untilEqual)
    trips =
        build<arith::MinUIOp>(trips, getConstant(trips, poly::kMaxIterations));
  if (!loop.untilEqual) {
    using Order = arith::CmpIPredicate;
    Order order = loop.isUnsigned ? (loop.isInclusive ? Order::ule : Order::ult)
                  : loop.isInclusive ? Order::sle
                                     : Order::slt;
    trips = builder.createOrFold<arith::SelectOp>(
        location,
        builder.createOrFold<arith::CmpIOp>(location, order, from, to),
        add(trips, 1), lower);
  }
  upper = add(trips, loop.testsLast);
  // Where the guard of the loop fails, the count may be huge, and a perfect
  // nest would still run it.
  for (Operation *op = loop.loop; !isDraftScope(op->getParentOp());
       op = op->getParentOp())
    if (auto guard = dyn_cast<scf::IfOp>(op->getParentOp());
        guard && reader.isInvariant(guard.getCondition())) {
      bool isThen = op->getBlock() == guard.thenBlock();
      upper = create<arith::SelectOp>(builder, location, guard.getCondition(),
                                      isThen ? upper : lower,
                                      isThen ? lower : upper);
    }
  origin = start;
  factor = loop.step;
}

Value WhileBounds::buildCounter(Value induction) {
  Type type = loop.counter.getType();
  if (!origin)
    return resize(builder, induction, type, /*isUnsigned=*/false);
  induction = resize(builder, induction, origin.getType(), false);
  Value counter =
      factor == -1
          ? build<arith::SubIOp>(origin, induction)
          : build<arith::AddIOp>(
                origin,
                build<arith::MulIOp>(induction, getConstant(origin, factor)));
  return resize(builder, counter, type, /*isUnsigned=*/false);
}
