#include "Targets/Hls/C/Sums.h"

#include "Targets/Hls/C/Integers.h"

using namespace mlir;

namespace polyperfect::hls {

/// The values of `range` in `limit`. In code that never runs there may be none.
static Interval narrow(const Interval &range, const Interval &limit) {
  Interval common = range & limit;
  return common.least <= common.greatest ? common : range;
}

Expression multiply(const Expression &left, const Expression &right) {
  if (left.is(1) || right.is(0))
    return right;
  if (right.is(1) || left.is(0))
    return left;
  Interval range = narrow(left.range * right.range, Interval::ofWidth(64));
  return fitsLong(range) ? exactly(left, "*", right, range)
                         : wrapping(left, '*', right, 64);
}

void Sum::add(const Expression &term, int64_t coefficient) {
  if (term.isLiteral()) {
    Interval total = term.range * coefficient + Interval{constant, constant};
    if (Interval{-INT64_MAX + 1, INT64_MAX - 1}.contains(total)) {
      constant = int64_t(total.least);
      return;
    }
  }
  if (coefficient == INT64_MIN)
    terms.push_back({multiply(term, literal(coefficient)), 1});
  else if (coefficient != 0)
    terms.push_back({term, coefficient});
}

void Sum::add(const Sum &other, const Expression &factor) {
  if (factor.is(1)) {
    llvm::append_range(terms, other.terms);
    add(literal(other.constant));
  } else if (factor.isLiteral()) {
    add(other.write(), int64_t(factor.range.least));
  } else {
    add(multiply(other.write(), factor));
  }
}

void Sum::add(AffineExpr expr, unsigned numDims,
              ArrayRef<Expression> operands) {
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return add(literal(number.getValue()));
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return add(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return add(operands[numDims + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  AffineExprKind kind = expr.getKind();
  if (kind == AffineExprKind::Add) {
    add(binary.getLHS(), numDims, operands);
    return add(binary.getRHS(), numDims, operands);
  }
  Sum left(binary.getLHS(), numDims, operands);
  Expression right = Sum(binary.getRHS(), numDims, operands).write();
  if (kind == AffineExprKind::Mul)
    return add(left, right);
  // A divisor is positive, or the map is undefined.
  if (!right.isLiteral())
    right.range = narrow(right.range, {1, Interval::kNone});
  add(divide(left.write(), right,
             kind == AffineExprKind::Mod        ? Division::Modulo
             : kind == AffineExprKind::FloorDiv ? Division::Floor
                                                : Division::Ceiling));
}

static Interval rangeOfProduct(const Expression &factor, int64_t coefficient) {
  return narrow(factor.range * coefficient, Interval::ofWidth(64));
}

Interval Sum::getRange() const {
  Interval range{constant, constant};
  for (const Term &term : terms)
    range = range + term.factor.range * term.coefficient;
  return range;
}

std::optional<Expression> Sum::writeExactly(const Interval &whole) const {
  // What is added comes first, and the constant last.
  SmallVector<Term, 4> order;
  for (bool isAdded : {true, false}) {
    if (!isAdded && order.empty() && constant > 0)
      order.push_back({literal(constant), 1});
    for (const Term &term : terms)
      if ((term.coefficient > 0) == isAdded)
        order.push_back(term);
  }
  if (order.size() == terms.size() && (constant != 0 || order.empty()))
    order.push_back({literal(std::abs(constant)), constant < 0 ? -1 : 1});

  // Two huge terms may cancel, as they do once maps are composed.
  auto isHuge = [](const Term &term) {
    return !Interval::ofWidth(63).contains(term.factor.range *
                                           term.coefficient);
  };
  auto mayOverflow = [](const Term &term) {
    return std::abs(term.coefficient) > 1 &&
           !fitsLong(term.factor.range * term.coefficient);
  };
  if (llvm::any_of(terms, mayOverflow) && llvm::count_if(terms, isHuge) > 1)
    return std::nullopt;

  SmallVector<Interval, 4> rests(order.size(), Interval{0, 0});
  for (size_t k = order.size(); --k > 0;)
    rests[k - 1] =
        rests[k] + rangeOfProduct(order[k].factor, order[k].coefficient);
  Expression sum;
  for (auto [k, term] : llvm::enumerate(order)) {
    const auto &[factor, coefficient] = term;
    // A product may fit where its negation does not.
    bool subtracts = k > 0 && coefficient < 0 &&
                     (coefficient == -1 ||
                      fitsLong(rangeOfProduct(factor, coefficient) * -1));
    if (!whole.isBounded() && !fitsLong(factor.range * std::abs(coefficient)))
      return std::nullopt;
    Expression part =
        multiply(literal(subtracts ? -coefficient : coefficient), factor);
    if (k == 0) {
      sum = std::move(part);
      continue;
    }
    Interval range = sum.range + part.range * (subtracts ? -1 : 1);
    if (!sum.isLiteral() || !part.isLiteral())
      range = narrow(range, whole + rests[k] * -1);
    if (!fitsLong(range))
      return std::nullopt;
    sum = exactly(sum, subtracts ? "-" : "+", part, range);
  }
  return sum;
}

Expression Sum::write(const Interval &whole) const {
  if (constant == 0 && terms.size() == 1 && terms[0].coefficient == 1)
    return terms[0].factor;
  if (std::optional<Expression> exact = writeExactly(whole))
    return *exact;
  Expression sum = literal(0);
  for (const auto &[factor, coefficient] : terms)
    sum =
        wrapping(sum, coefficient < 0 ? '-' : '+',
                 wrapping(factor, '*', literal(std::abs(coefficient)), 64), 64);
  return wrapping(sum, '+', literal(constant), 64);
}

Expression Sum::writeConstraint(bool isEquality) const {
  auto newest = [](const Term &term) {
    const auto &reads = term.factor.reads;
    return reads.empty() ? 0 : 1 + *llvm::max_element(reads);
  };
  const Term *pivot =
      llvm::max_element(terms, [&](const Term &a, const Term &b) {
        return newest(a) < newest(b);
      });
  int64_t sign = terms.empty() || pivot->coefficient > 0 ? 1 : -1;
  Sum left, right;
  for (const auto &[factor, coefficient] : terms)
    (coefficient * sign > 0 ? left : right).add(factor, std::abs(coefficient));
  int64_t gap = -sign * constant;
  StringRef symbol = isEquality ? "==" : sign > 0 ? ">=" : "<=";
  if (!isEquality && constant < 0 && !right.terms.empty() &&
      getRange().greatest != 0) {
    symbol = symbol.take_front();
    gap -= sign;
  }
  // The constant goes to the side where it needs no cast.
  std::optional<Expression> best;
  for (bool isOnRight : {true, false}) {
    Sum first = left, second = right;
    (isOnRight ? second : first).add(literal(isOnRight ? gap : -gap));
    auto a = first.writeExactly({}), b = second.writeExactly({});
    if (!a || !b)
      continue;
    Expression test = compare(*a, symbol, *b);
    if (!best || test.text.size() < best->text.size())
      best = std::move(test);
  }
  return best ? *best : compare(write(), isEquality ? "==" : ">=", literal(0));
}

Expression Sum::writeAsBoundOf(const Expression &counter) const {
  if (constant == 1 && !terms.empty()) {
    Sum last = *this;
    last.constant = 0;
    if (std::optional<Expression> exact = last.writeExactly({}))
      return infix(counter, "<=", *exact);
  }
  return infix(counter, "<", write());
}

} // namespace polyperfect::hls
