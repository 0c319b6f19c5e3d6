#include "Build/WideSums.h"

#include "Compatibility.h"

#include "Analysis/Speculation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;
using poly::Interval;
using Derived = poly::Parameters::Derived;

static constexpr int64_t kLowBits = 32, kLowMask = (int64_t(1) << kLowBits) - 1;

/// Cases multiply, so past this many two words take less code.
static constexpr double kMaxCases = 16;

static Expr atomOf(Expr::Term term) {
  term.coefficient = 1;
  return Expr(term);
}

/// The sums of one nest have much in common, and are written one after another.
template <typename Op>
static Value findRecent(OpBuilder &builder, function_ref<bool(Op)> isSame) {
  constexpr unsigned kMaxLookBack = 100;
  Block::iterator next = builder.getInsertionPoint();
  for (unsigned k = 0; k < kMaxLookBack && next != builder.getBlock()->begin();
       ++k)
    if (auto op = dyn_cast<Op>(*--next);
        op && isSame(op) && !mayYieldPoison(op))
      return op;
  return nullptr;
}

template <typename Op, typename... Values>
Value WideSums::build(Values... operands) {
  Value known = findRecent<Op>(builder, [&](Op op) {
    return llvm::equal(op->getOperands(), ValueRange{operands...});
  });
  return known ? known : create<Op>(builder, location, operands...);
}

const Derived *WideSums::findWide(const Expr::Term &term) const {
  return term.isVariable() && derived && !ranges.fits(atomOf(term))
             ? derived->parameters.getDefinition(term.number)
             : nullptr;
}

/// The sums that `expr` becomes if each wide minimum or maximum is taken apart.
double WideSums::countCases(const Expr &expr) const {
  double product = 1;
  for (const Expr::Term &term : expr.terms())
    if (const Derived *definition = findWide(term)) {
      double sum = 0;
      for (const Expr &operand : definition->operands)
        sum += countCases(operand);
      product *= sum;
    }
  return product;
}

bool WideSums::isNarrow(const Expr &expr) const {
  bool hasWide = false;
  expr.forEachVariable(
      [&](const Expr::Term &term) { hasWide |= findWide(term) != nullptr; });
  return !hasWide && ranges.fits(expr);
}

Value WideSums::compute(const Expr &narrow) {
  if (narrow.isConstant())
    return constant(narrow.constant());
  auto [map, operands] =
      bindMap(narrow, {}, getParameter, builder.getContext());
  return isa<AffineSymbolExpr>(map.getResult(0))
             ? operands.front()
             : create<affine::AffineApplyOp>(builder, location, map, operands);
}

Value WideSums::constant(Interval::End value, Type type) {
  IntegerAttr number = builder.getIntegerAttr(
      type ? type : builder.getIndexType(), int64_t(value));
  Value known = findRecent<arith::ConstantOp>(
      builder, [&](arith::ConstantOp op) { return op.getValue() == number; });
  return known ? known : create<arith::ConstantOp>(builder, location, number);
}

/// `value`, which lies in `own`, clamped to `range`.
Value WideSums::limit(Value value, const Interval &own, const Interval &range) {
  if (own.least < range.least)
    value = build<arith::MaxSIOp>(value, constant(range.least));
  if (own.greatest > range.greatest)
    value = build<arith::MinSIOp>(value, constant(range.greatest));
  return value;
}

Value WideSums::add(Value sum, Value value, int64_t factor) {
  if (sum && matchPattern(sum, m_Zero()))
    sum = nullptr;
  bool subtracts = sum && factor < 0;
  if (int64_t size = subtracts ? -factor : factor; size != 1)
    value = build<arith::MulIOp>(value, constant(size, value.getType()));
  if (!sum)
    return value;
  return subtracts ? build<arith::SubIOp>(sum, value)
                   : build<arith::AddIOp>(sum, value);
}

// Most sums have only one or two terms that can be huge. A minimum and a
// maximum tame those, and a reader or a prover can follow that. The others take
// two words.
Value WideSums::clamp(const Expr &expr, const Interval &range) {
  Interval own = ranges.ofTerms(expr);
  if (own.greatest <= range.least || own.least >= range.greatest)
    return constant(own.greatest <= range.least ? range.least : range.greatest);
  if (isNarrow(expr))
    return limit(compute(expr), own, range);
  std::vector<Expr::Term> terms = expr.terms();
  for (const Expr::Term &term : terms)
    if (const Derived *definition = findWide(term);
        definition && ranges.getIndex().contains(range) &&
        countCases(expr) <= kMaxCases)
      return clampExtremum(*definition, term.coefficient, expr - Expr(term),
                           range);
  llvm::erase_if(
      terms, [&](const Expr::Term &term) { return isNarrow(Expr(term) * 8); });
  Value clamped;
  if (terms.size() == 1)
    clamped = clampOneTerm(terms[0], expr - Expr(terms[0]), range);
  else if (terms.size() == 2)
    clamped = clampTwoTerms(terms[0], terms[1],
                            expr - Expr(terms[0]) - Expr(terms[1]), range);
  if (clamped)
    return clamped;

  Words words = toWords(expr);
  Type word = builder.getI64Type();
  for (bool isLeast : {true, false})
    if (Interval::End end = isLeast ? range.least : range.greatest;
        isLeast ? own.least < end : own.greatest > end)
      words = choose(
          isLeast, words,
          {constant(end >> kLowBits, word), constant(end & kLowMask, word)});
  // This changes nothing, but it shows the range to whoever reads the value.
  return ranges.getIndex().contains(range)
             ? limit(join(words), ranges.getIndex(), range)
             : join(words);
}

/// A clamp keeps the order of values, so it can go inside.
Value WideSums::clampExtremum(const Derived &definition, int64_t factor,
                              const Expr &rest, const Interval &range) {
  bool isMaximum = definition.isMaximum == (factor > 0);
  Value best;
  for (const Expr &operand : definition.operands) {
    Expr sum = operand * factor + rest;
    Interval own = ranges.ofTerms(sum);
    if (isMaximum ? own.greatest <= range.least : own.least >= range.greatest)
      continue;
    Value next = clamp(sum, range);
    best = !best       ? next
           : isMaximum ? build<arith::MaxSIOp>(best, next)
                       : build<arith::MinSIOp>(best, next);
  }
  return best ? best : constant(isMaximum ? range.least : range.greatest);
}

/// Clamps the term first, to where it can make a difference. Null if the sum
/// might still not fit.
Value WideSums::clampOneTerm(const Expr::Term &term, const Expr &rest,
                             const Interval &range) {
  const Interval &index = ranges.getIndex();
  Interval others = ranges.ofTerms(rest);
  int64_t sign = term.coefficient > 0 ? 1 : -1, size = term.coefficient * sign;
  Interval kept =
      (((range + others * -1) * sign) + Interval{0, size - 1}).floorDiv(size);
  Expr atom = atomOf(term);
  Interval own = ranges.ofTerms(atom);
  kept = own.max({kept.least, kept.least}).min({kept.greatest, kept.greatest});
  Interval sum = kept * term.coefficient + others;
  if (!isNarrow(rest) || !index.contains(kept | sum))
    return nullptr;
  Value value;
  if (isNarrow(atom)) {
    value = limit(compute(atom), own, kept);
  } else if (Interval dividends = kept * term.number;
             term.kind == Expr::Kind::FloorDiv && index.contains(dividends)) {
    value = create<affine::AffineApplyOp>(
        builder, location, builder.getAffineSymbolExpr(0).floorDiv(term.number),
        clamp(*term.dividend, dividends));
  } else {
    return nullptr;
  }
  return limit(
      add(rest == 0 ? nullptr : compute(rest), value, term.coefficient), sum,
      range);
}

/// Clamps the first term to a window that moves with the second. Null unless
/// both have a coefficient of 1 or -1, and the window is short.
Value WideSums::clampTwoTerms(const Expr::Term &first, const Expr::Term &second,
                              const Expr &rest, const Interval &range) {
  if (first.coefficient < 0 && second.coefficient > 0)
    return clampTwoTerms(second, first, rest, range);
  const Interval &index = ranges.getIndex();
  Interval others = ranges.ofTerms(rest);
  // The sum is `sign * (a - turn * b) + rest`. With 0 in the window, and -1
  // if `b` is negated, its ends can leave an index only on their own sides.
  int64_t sign = first.coefficient, turn = -sign * second.coefficient;
  Interval window = ((range + others * -1) * sign) |
                    (turn > 0 ? Interval{0, 0} : Interval{-1, 0});
  Interval sum = window * sign + others;
  bool isLength = sum == range && range.least == 0 && turn > 0;
  Expr a = atomOf(first), b = atomOf(second);
  if (std::abs(sign) != 1 || std::abs(turn) != 1 || !isNarrow(a) ||
      !isNarrow(b) || !isNarrow(rest) ||
      !(isLength || index.contains(sum | window | window * -1)))
    return nullptr;
  Value base = compute(b), value = compute(a);
  for (bool isLeast : {true, false}) {
    Interval::End offset = isLeast ? window.least : window.greatest;
    if (offset >= index.greatest - index.least)
      continue;
    Interval fitting = (index + Interval{-offset, -offset}) * turn;
    Value end = limit(base, ranges.ofTerms(b), fitting);
    if (offset != 0 || turn < 0)
      end = add(constant(offset), end, turn);
    value = isLeast ? build<arith::MaxSIOp>(value, end)
                    : build<arith::MinSIOp>(value, end);
  }
  value =
      add(rest == 0 ? nullptr : compute(rest), add(value, base, -turn), sign);
  // An interval cannot see that the difference is short, so this says it again.
  return index.contains(range) ? limit(value, index, range) : value;
}

Value WideSums::define(unsigned position) {
  const Derived &definition = *derived->parameters.getDefinition(position);
  Interval own = ranges.ofTerms(Expr::parameter(position));
  if (ranges.getIndex().contains(own))
    return clampExtremum(definition, 1, 0, own);
  const Expr &first = definition.operands.front();
  if (definition.operands.size() > 1 ||
      !llvm::all_of(first.terms(), [&](const Expr::Term &term) {
        return isNarrow(atomOf(term));
      }))
    return join(getWords(position));
  Value sum = first.constant() == 0 ? nullptr : constant(first.constant());
  for (const Expr::Term &term : first.terms())
    sum = add(sum, compute(atomOf(term)), term.coefficient);
  return sum;
}

WideSums::Words WideSums::carry(Value high, Value low) {
  Type word = builder.getI64Type();
  return {add(high, build<arith::ShRSIOp>(low, constant(kLowBits, word)), 1),
          build<arith::AndIOp>(low, constant(kLowMask, word))};
}

WideSums::Words WideSums::toWords(const Expr &expr) {
  Type word = builder.getI64Type();
  if (isNarrow(expr))
    return carry(nullptr, castIndex(builder, compute(expr), word));
  Value high = constant(expr.constant() >> kLowBits, word);
  Value low = constant(expr.constant() & kLowMask, word);
  for (const Expr::Term &term : expr.terms()) {
    Words own = toWords(term);
    high = add(high, own.high, term.coefficient);
    low = add(low, own.low, term.coefficient);
  }
  return carry(high, low);
}

/// Without its coefficient.
WideSums::Words WideSums::toWords(const Expr::Term &term) {
  if (isNarrow(atomOf(term)))
    return toWords(atomOf(term));
  if (term.isVariable())
    return getWords(term.number);
  // Long division. What the high word leaves over is never negative.
  Type word = builder.getI64Type();
  auto [high, low] = toWords(*term.dividend);
  Value divisor = constant(term.number, word);
  Value over = build<arith::RemSIOp>(
      add(build<arith::RemSIOp>(high, divisor), divisor, 1), divisor);
  low = add(low, over, kLowMask + 1);
  if (term.kind == Expr::Kind::Mod)
    return {constant(0, word), build<arith::RemSIOp>(low, divisor)};
  return {build<arith::DivSIOp>(add(high, over, -1), divisor),
          build<arith::DivSIOp>(low, divisor)};
}

WideSums::Words WideSums::getWords(unsigned position) {
  if (auto known = derived->words.find(position); known != derived->words.end())
    return known->second;
  const Derived &definition = *derived->parameters.getDefinition(position);
  Words best = toWords(definition.operands.front());
  for (const Expr &operand : llvm::drop_begin(definition.operands))
    best = choose(definition.isMaximum, best, toWords(operand));
  return derived->words[position] = best;
}

WideSums::Words WideSums::choose(bool isMaximum, Words a, Words b) {
  Type word = builder.getI64Type();
  Value high = add(a.high, b.high, -1), low = add(a.low, b.low, -1);
  high = add(high, build<arith::ShRSIOp>(low, constant(kLowBits, word)), 1);
  Value isLess = create<arith::CmpIOp>(
      builder, location, arith::CmpIPredicate::slt, high, constant(0, word));
  if (isMaximum)
    std::swap(a, b);
  return {build<arith::SelectOp>(isLess, a.high, b.high),
          build<arith::SelectOp>(isLess, a.low, b.low)};
}

Value WideSums::join(Words words) {
  return castIndex(builder, add(words.low, words.high, kLowMask + 1),
                   builder.getIndexType());
}
