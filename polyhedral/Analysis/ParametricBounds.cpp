#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Any one limit is valid, so cutting the list short costs only tightness.
static constexpr size_t kMaxLimits = 4;
/// Comparing bounds takes a proof for each pair.
static constexpr size_t kMaxBoundsCompared = 5;

/// 1 if `expr` never falls as loop `level` rises, -1 if it never rises, 0 if it
/// does not use that loop, and nothing if it may do both.
static std::optional<int> trend(const Expr &expr, unsigned level) {
  int overall = 0;
  for (const Expr::Term &term : expr.terms()) {
    std::optional<int> own =
        term.dividend
            ? trend(*term.dividend, level)
            : int(term.kind == Expr::Kind::Loop && term.number == level);
    if (own == 0)
      continue;
    if (!own || term.kind == Expr::Kind::Mod)
      return std::nullopt;
    int sign = term.coefficient > 0 ? *own : -*own;
    if (overall == -sign)
      return std::nullopt;
    overall = sign;
  }
  return overall;
}

/// The greatest value of the counter, for each upper bound.
static std::vector<Expr> lastValues(const Loop &loop) {
  std::vector<Expr> values;
  values.reserve(loop.upper.size());
  for (const Expr &upper : loop.upper)
    values.push_back(lastValue(loop, upper).value_or(upper - 1));
  return values;
}

/// The limits of `expr`, in which the division `term` spoils the trend.
static std::vector<Expr> limitsWithout(const Expr::Term &term, const Expr &expr,
                                       const Loops &loops) {
  Expr rest = expr - Expr(term);
  int64_t slack = term.number - 1;
  if (term.kind == Expr::Kind::Mod)
    return upperLimits(
        rest + Expr(slack) * std::max<int64_t>(term.coefficient, 0), loops);
  // x - (d - 1) <= d * floor(x / d) <= x
  Expr scaled = *term.dividend - (term.coefficient > 0 ? 0 : slack);
  std::vector<Expr> limits =
      upperLimits(rest * term.number + scaled * term.coefficient, loops);
  for (Expr &limit : limits)
    limit = limit.floorDiv(term.number);
  return limits;
}

std::vector<Expr> poly::upperLimits(const Expr &expr, const Loops &loops) {
  std::vector<Expr> open = {expr};
  for (unsigned level = expr.depth(); level-- > 0;) {
    std::vector<Expr> next, counters = loopCounters(level + 1);
    for (const Expr &candidate : open) {
      std::optional<int> direction = trend(candidate, level);
      if (direction == 0) {
        next.push_back(candidate);
      } else if (direction) {
        for (const Expr &extreme :
             *direction > 0 ? lastValues(loops[level]) : loops[level].lower) {
          counters[level] = extreme;
          next.push_back(candidate.substitute(counters));
        }
      } else {
        const std::vector<Expr::Term> &terms = candidate.terms();
        auto division =
            std::find_if(terms.begin(), terms.end(), [&](const auto &term) {
              return term.dividend && term.dividend->usesLoop(level);
            });
        for (Expr &limit : limitsWithout(*division, candidate, loops))
          next.push_back(std::move(limit));
      }
    }
    dropDominated(next, /*forMaximum=*/false);
    next.resize(std::min(next.size(), kMaxLimits));
    open = std::move(next);
  }
  return open;
}

bool poly::staysWithin(const Expr &expr, const Loops &loops, int64_t limit) {
  std::vector<Expr> limits = upperLimits(expr, loops);
  return std::any_of(limits.begin(), limits.end(), [&](const Expr &found) {
    return found.isConstant() && found.constant() <= limit;
  });
}

Expr poly::shapeOf(const Expr &expr) {
  Expr shape;
  for (const Expr::Term &term : expr.terms())
    if (Expr part(term); part.depth() > 0)
      shape = shape + part;
  return shape;
}

void poly::dropSlackBounds(std::vector<Expr> &bounds, bool forMaximum,
                           const Condition &known, Prover &prover) {
  dropDominated(bounds, forMaximum);
  if (bounds.size() > kMaxBoundsCompared)
    return;
  for (size_t k = bounds.size(); k-- > 0;) {
    auto beats = [&](const Expr &other) {
      return &other != &bounds[k] &&
             prover.implies(known,
                            (forMaximum ? atLeast : atMost)(other, bounds[k]));
    };
    if (std::any_of(bounds.begin(), bounds.end(), beats))
      bounds.erase(bounds.begin() + std::ptrdiff_t(k));
  }
}

Expr poly::parametricUpperBound(const Expr &shape,
                                const std::vector<BoundRequirement> &needs,
                                const Condition &known, Prover &prover) {
  Expr varying = shapeOf(shape);
  std::vector<Expr> pads;
  for (const BoundRequirement &need : needs) {
    std::vector<Expr> limits;
    for (const Expr &value : need.values)
      for (Expr &limit : upperLimits(value - varying, *need.loops))
        limits.push_back(std::move(limit));
    if (limits.empty())
      throw Refusal("a bound depends on an enclosing loop whose own bounds are "
                    "not quasi-affine");
    dropSlackBounds(limits, /*forMaximum=*/false, known, prover);
    pads.push_back(prover.getParameters().minimum(std::move(limits)));
  }
  dropSlackBounds(pads, /*forMaximum=*/true, known, prover);
  return varying + prover.getParameters().maximum(std::move(pads));
}

Expr poly::parametricLowerBound(const Expr &shape,
                                std::vector<BoundRequirement> needs,
                                const Condition &known, Prover &prover) {
  for (BoundRequirement &need : needs)
    for (Expr &value : need.values)
      value = -value;
  return -parametricUpperBound(-shape, needs, known, prover);
}
