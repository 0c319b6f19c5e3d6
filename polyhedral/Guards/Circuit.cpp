#include "polyhedral/Guards/Circuit.h"

#include <algorithm>
#include <cmath>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Look-up tables for each bit. An equality needs no carry chain, and one table
/// matches four bits with a constant, or two with two others.
static constexpr double kAdder = 1;
static constexpr double kEqualityWithConstant = 0.34, kEquality = 0.72;
static constexpr double kOrderWithConstant = 1.25, kOrder = 1.5;
/// For each pair of bits.
static constexpr double kDivider = 1.6;

static unsigned scale(double factor, unsigned bits) {
  return std::max(1U, unsigned(std::lround(factor * bits)));
}

static bool isPowerOfTwo(int64_t number) {
  return __builtin_popcountll(std::abs(number)) == 1;
}

unsigned Circuit::getArea(const Parts &parts) const {
  unsigned area = 0;
  for (unsigned part : parts)
    area += areas[part];
  return area;
}

unsigned Circuit::findWidth(const Expr &value) const {
  Interval range = ranges.ofTerms(value) & ranges.getIndex();
  unsigned width = 1;
  while (!Interval::ofWidth(width, /*isUnsigned=*/range.least >= 0)
              .contains(range))
    ++width;
  return width;
}

void Circuit::addPart(Kind kind, const Expr &identity, unsigned area,
                      Parts &parts) {
  auto [entry, isNew] = numbers.try_emplace({kind, identity}, areas.size());
  if (isNew)
    areas.push_back(area);
  parts.insert(entry->second);
}

/// A power of two is only wiring. Any other factor is a sum of shifts.
void Circuit::buildTerm(const Expr::Term &term, Parts &parts) {
  if (term.dividend) {
    build(*term.dividend, parts);
    unsigned width = findWidth(*term.dividend);
    // One divider gives both the quotient and the remainder.
    if (!isPowerOfTwo(term.number))
      addPart(
          Kind::Divider,
          Expr(Expr::Term{Expr::Kind::FloorDiv, term.number, term.dividend, 1}),
          scale(kDivider, width * width), parts);
  }
  if (unsigned numShifts = __builtin_popcountll(std::abs(term.coefficient));
      numShifts > 1)
    addPart(Kind::Adder, Expr(term),
            (numShifts - 1) * scale(kAdder, findWidth(Expr(term))), parts);
}

void Circuit::build(const Expr &value, Parts &parts) {
  Expr sum;
  auto add = [&](const Expr &addend) {
    bool isFirst = sum.isConstant();
    sum = sum + addend;
    if (!isFirst)
      addPart(Kind::Adder, sum, scale(kAdder, findWidth(sum)), parts);
  };
  for (const Expr::Term &term : value.terms()) {
    buildTerm(term, parts);
    add(Expr(term));
  }
  if (value.constant() != 0)
    add(value.constant());
}

void Circuit::build(const Constraint &constraint, Parts &parts) {
  if (constraint.expr.isConstant())
    return;
  // Of an inequality and its complement, one is `left >= right + c` for a
  // positive `c`. If that is 1, it is `left > right`.
  Expr whole = constraint.isEquality            ? equal(constraint.expr, 0).expr
               : constraint.expr.constant() < 0 ? constraint.expr
                                                : -constraint.expr - 1;
  int64_t constant = whole.constant();
  if (!constraint.isEquality && constant == -1)
    constant = 0;
  Expr left = std::max<int64_t>(constant, 0);
  Expr right = -Expr(std::min<int64_t>(constant, 0));
  for (const Expr::Term &term : whole.terms())
    if (term.coefficient > 0)
      left = left + Expr(term);
    else
      right = right - Expr(term);
  build(left, parts);
  build(right, parts);

  bool hasConstant = left.isConstant() || right.isConstant();
  unsigned width = std::max(findWidth(left), findWidth(right));
  if (constraint.isEquality)
    addPart(Kind::Equality, whole,
            scale(hasConstant ? kEqualityWithConstant : kEquality, width),
            parts);
  else
    addPart(Kind::Order, whole,
            scale(hasConstant ? kOrderWithConstant : kOrder, width), parts);
}
