#include "polyhedral/Ranges/Clamp.h"

#include "polyhedral/Affine/Integers.h"

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

/// Shows that a scop does the same for all values of one parameter within an
/// interval.
class Indifference {
public:
  Indifference(const Scop &scop, bool isRescheduled, unsigned parameter,
               Interval values)
      : scop(scop), isRescheduled(isRescheduled), parameter(parameter),
        ranges(
            [&scop, parameter, values](unsigned k) {
              return k == parameter ? values : scop.intervalOf(k);
            },
            scop.indexWidth) {}

  bool holds() try {
    for (const Loop &loop : scop.enclosing) {
      if (isEmpty(loop))
        return true;
      if (!hasSameRange(loop))
        return false;
      ranges.enter(loop);
    }
    return holds(scop.context) && holds(scop.root);
  } catch (const Overflow &) {
    return false;
  }

private:
  bool occursIn(const Expr &expr) const {
    return expr.usesParameter(parameter);
  }

  bool isEmpty(const Loop &loop) const {
    for (const Expr &lower : loop.lower)
      for (const Expr &upper : loop.upper)
        if (ranges.isWithin(upper - lower, {-Interval::kNone, 0}))
          return true;
    return false;
  }

  bool isNeverReached(const Expr &upper, const Loop &loop) const {
    Interval far{Interval::End(kMaxIterations) * loop.step, Interval::kNone};
    return !loop.lower.empty() &&
           std::all_of(loop.lower.begin(), loop.lower.end(), [&](auto &lower) {
             return ranges.isWithin(upper - lower, far);
           });
  }

  /// Whether no bound that uses the parameter has a say.
  bool hasSameRange(const Loop &loop) const {
    auto isOutdone = [&](const Expr &bound, auto side, int64_t sign) {
      return std::any_of(
          (loop.*side).begin(), (loop.*side).end(), [&](const Expr &other) {
            return !occursIn(other) && ranges.isWithin((other - bound) * sign,
                                                       {0, Interval::kNone});
          });
    };
    for (const Expr &lower : loop.lower)
      if (occursIn(lower) && !isOutdone(lower, &Loop::lower, 1))
        return false;
    return std::all_of(loop.upper.begin(), loop.upper.end(), [&](auto &upper) {
      return !occursIn(upper) || isNeverReached(upper, loop) ||
             isOutdone(upper, &Loop::upper, -1);
    });
  }

  bool holds(const Condition &condition) const {
    for (const Clause &clause : condition.clauses())
      for (const auto &[expr, isEquality] : clause.constraints)
        if (Interval value = occursIn(expr) ? ranges.of(expr) : Interval{1, 1};
            value.least < int(isEquality) && value.greatest >= 0)
          return false;
    return true;
  }

  bool holds(const StatementBody &body) const {
    for (const Access &access : body.accesses) {
      for (const std::optional<Expr> &subscript : access.subscripts)
        if (subscript && occursIn(*subscript))
          return false;
      if (!holds(access.condition))
        return false;
    }
    return true;
  }

  bool holds(const Node &node) {
    if (node.kind == Node::Kind::Statement)
      return holds(node.statement.domain) &&
             (!isRescheduled || holds(scop.bodies[node.statement.id]));
    auto allHold = [&] {
      return std::all_of(node.children.begin(), node.children.end(),
                         [&](const Node &child) { return holds(child); });
    };
    if (!node.isLoop())
      return holds(node.condition) && allHold();
    const Loop &loop = node.loop;
    // No run gets to a loop that it could not leave.
    if (isEmpty(loop) ||
        (!scop.mayNotReturn() &&
         std::all_of(loop.upper.begin(), loop.upper.end(),
                     [&](auto &upper) { return isNeverReached(upper, loop); })))
      return true;
    if (!hasSameRange(loop))
      return false;
    ranges.enter(loop);
    bool holdsInside = allHold();
    ranges.leave();
    return holdsInside;
  }

  const Scop &scop;
  bool isRescheduled;
  unsigned parameter;
  Ranges ranges;
};

} // namespace

std::optional<unsigned> poly::findRootSize(const Scop &scop) {
  const Loop &root = scop.root.loop;
  if (scop.mayNotReturn() || root.lower.size() + root.upper.size() != 2 ||
      !root.lower[0].isConstant())
    return std::nullopt;
  const std::vector<Expr::Term> &terms = root.upper[0].terms();
  if (terms.size() != 1 || terms[0].kind != Expr::Kind::Parameter ||
      terms[0].coefficient != 1)
    return std::nullopt;
  return unsigned(terms[0].number);
}

std::vector<Interval> poly::findLimits(const Scop &scop) {
  std::vector<Interval> limits(scop.numParameters);
  std::optional<unsigned> size = findRootSize(scop);
  if (!size)
    return limits;
  const Loop &root = scop.root.loop;
  Interval::End &limit = limits[*size].greatest;
  for (const Node &child : scop.root.children)
    for (auto side : {&Loop::lower, &Loop::upper})
      for (const Expr &bound : child.loop.*side) {
        const std::vector<Expr::Term> &terms = bound.terms();
        if (!child.isLoop() || terms.size() != 1 ||
            terms[0].kind != Expr::Kind::Loop ||
            terms[0].number != int64_t(scop.enclosing.size()) ||
            terms[0].coefficient < 2)
          continue;
        Interval::End last =
            (Interval::ofWidth(scop.indexWidth).greatest - bound.constant()) /
            terms[0].coefficient;
        if (last >= root.lower[0].constant())
          limit = std::min(limit, last + root.step - root.upper[0].constant());
      }
  for (unsigned k = 0; k < scop.numParameters; ++k)
    if (limits[k].contains(scop.intervalOf(k)) || limits[k].greatest < 0)
      limits[k] = {};
  return limits;
}

std::vector<Interval> poly::findClamps(const Scop &scop, bool isRescheduled) {
  // The ends that are tried, nearest to 0 first: 0, 2^4, 2^8..., 2^57, 2^58...
  auto next = [](Interval::End end) {
    return end == 0 ? 16 : end << (end < kMaxIterations ? 4 : 1);
  };
  std::vector<Interval> clamps = findLimits(scop);
  for (unsigned k = 0; k < scop.numParameters; ++k) {
    Interval all = scop.intervalOf(k);
    auto findEnd = [&](int64_t sign) {
      Interval::End last = (all * sign).greatest;
      auto isIndifferentFrom = [&](Interval::End end) {
        return Indifference(scop, isRescheduled, k,
                            (Interval{end, last} * sign) & all)
            .holds();
      };
      // Most sizes are lengths, which matter from 0 up to the longest run.
      bool isLength = sign > 0 && kMaxIterations < last &&
                      !isIndifferentFrom(kMaxIterations / 16);
      if (last > 0 && isIndifferentFrom(last - 1))
        for (Interval::End end = isLength ? kMaxIterations : 0; end < last;
             end = next(end))
          if (isIndifferentFrom(end))
            return end * sign;
      return Interval::kNone * sign;
    };
    clamps[k] = clamps[k] & Interval{findEnd(-1), findEnd(1)};
  }
  return clamps;
}

std::vector<Interval> poly::findIntervals(const Parameters &parameters,
                                          const Scop &scop) {
  std::vector<Interval> intervals;
  Ranges ranges([&](unsigned k) { return intervals[k]; }, scop.indexWidth);
  for (unsigned k = 0; k < parameters.size(); ++k) {
    const Parameters::Derived *derived = parameters.getDefinition(k);
    if (!derived) {
      Interval clamp = parameters.getClamp(k);
      intervals.push_back(scop.intervalOf(k)
                              .max({clamp.least, clamp.least})
                              .min({clamp.greatest, clamp.greatest}));
      continue;
    }
    Interval extremum = ranges.ofTerms(derived->operands.front());
    for (const Expr &operand : derived->operands)
      extremum = derived->isMaximum ? extremum.max(ranges.ofTerms(operand))
                                    : extremum.min(ranges.ofTerms(operand));
    intervals.push_back(extremum);
  }
  return intervals;
}
