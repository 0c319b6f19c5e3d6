#include "polyhedral/Analysis/Ranges.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Analysis/ParametricBounds.h"

using namespace polyperfect::poly;

void Ranges::enter(Loop loop) {
  Interval start = index, counter = index;
  for (const Expr &lower : loop.lower)
    start = &lower == &loop.lower.front() ? of(lower) : start.max(of(lower));
  for (const Expr &upper : loop.upper)
    counter.greatest = std::min(counter.greatest, of(upper).greatest - 1);
  counter = counter & (start + Interval{0, kMaxIterations} * loop.step);
  // In a loop that never runs, any value will do.
  counter.greatest = std::max(counter.least, counter.greatest);
  counters.push_back(counter);
  // Far from 0, only a bound can tell how near its start the counter is.
  if (loop.lower.size() == 1 && loop.step < 64 &&
      !Interval::ofWidth(62).contains(start) &&
      !loop.lower[0].hasConstantFrom(kMaxIterations))
    loop.upper.push_back(loop.lower[0] + kMaxIterations * loop.step);
  loops.push_back(std::move(loop));
}

void Ranges::assumeLastStepFits() {
  Interval &counter = counters.back();
  counter.greatest = std::clamp(index.greatest - loops.back().step,
                                counter.least, counter.greatest);
}

void Ranges::leave() {
  counters.pop_back();
  loops.pop_back();
}

Interval Ranges::ofTerm(const Expr::Term &term) const {
  Interval atom{0, term.number - 1};
  if (term.kind == Expr::Kind::Loop)
    atom = counters[term.number];
  else if (term.kind == Expr::Kind::Parameter)
    atom = ofParameter(term.number);
  else if (term.kind == Expr::Kind::FloorDiv)
    atom = ofTerms(*term.dividend).floorDiv(term.number);
  return term.coefficient == 1 ? atom : atom * term.coefficient;
}

Interval Ranges::ofTerms(const Expr &expr) const {
  Interval sum{expr.constant(), expr.constant()};
  for (const Expr::Term &term : expr.terms())
    sum = sum + ofTerm(term);
  return sum;
}

Interval Ranges::of(const Expr &expr) const {
  Interval range = ofTerms(expr);
  bool isRelated = expr.terms().size() > 1 || expr.hasDivision();
  if (!isRelated || expr.depth() == 0)
    return range;
  for (int64_t sign : {1, -1})
    try {
      for (const Expr &limit : upperLimits(expr * sign, loops))
        range =
            range & Interval{-Interval::kNone, ofTerms(limit).greatest} * sign;
    } catch (const Overflow &) {
      continue;
    }
  return range;
}

bool Ranges::partsFit(const Expr &expr) const {
  return std::all_of(
      expr.terms().begin(), expr.terms().end(), [&](const Expr::Term &term) {
        // Lowering negates by a product, and a symbol may be the least index.
        bool isPlain = term.coefficient == 1 || (term.coefficient == -1 &&
                                                 term.kind == Expr::Kind::Loop);
        return (!term.dividend || fits(*term.dividend)) &&
               (isPlain || isWithin(Expr(term), index));
      });
}

bool Ranges::fitsTwoWords(const Expr &expr) const {
  constexpr int64_t kMaxFactor = int64_t(1) << 29;
  Interval::End factors = 0;
  Interval parts{0, 0};
  for (const Expr::Term &term : expr.terms()) {
    if (term.dividend && !fits(*term.dividend) &&
        (term.number > kMaxFactor || !fitsTwoWords(*term.dividend)))
      return false;
    factors += std::abs(term.coefficient);
    parts = parts + (ofTerm(term) | Interval{0, 0});
  }
  return fits(expr) ||
         (factors <= kMaxFactor && Interval::ofWidth(93).contains(parts));
}
