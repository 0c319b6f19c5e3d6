#include "polyhedral/Ranges/Shift.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Ranges/Clamp.h"

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

class Shifter {
public:
  Shifter(Parameters &parameters, const Scop &input)
      : parameters(parameters), input(input),
        ranges([this](unsigned k) { return getInterval(k); },
               input.indexWidth) {
    // The loops around the nest stay, so `undo` takes their shifts back.
    for (Loop loop : input.enclosing) {
      unsigned level = counters.size();
      enter(loop);
      undo.push_back(Expr::loop(level) -
                     settle(counters[level] - Expr::loop(level)));
    }
  }

  /// The origins of `array` use the input's counters, which stay.
  void shift(Expansion &array) {
    for (auto &[origin, step, size] : array.dimensions) {
      origin = shapeOf(origin) + settle(origin - shapeOf(origin));
      size = cut(size, {0, ranges.getIndex().greatest});
    }
  }

  void shift(PerfectNest &nest, bool hoistsBounds) {
    nest.entry =
        nest.entry.rewrite([&](const Expr &test) { return shiftTest(test); });
    for (size_t level = nest.numEnclosing; level < nest.loops.size(); ++level) {
      Loop &loop = nest.loops[level];
      enter(loop);
      for (auto side : {&Loop::lower, &Loop::upper})
        for (Expr &bound : loop.*side)
          bound = hoistsBounds ? settle(bound) : bound.substitute(undo);
    }
    shift(nest.body);
    nest.forEachStatement([&](Statement &statement) {
      for (Expr &counter : statement.counters)
        counter = shiftPosition(counter);
    });
    for (Scratch &array : nest.scratch) {
      unsigned level = array.firstLoop;
      // Its subscripts are the nest's own counters, less the origins.
      for (Expansion::Dimension &dimension : array.dimensions) {
        Expr start = counters[level] - Expr::loop(level);
        dimension.origin = shiftPosition(dimension.origin - start);
        ++level;
      }
      shift(array);
    }
    for (; counters.size() > nest.numEnclosing; counters.pop_back())
      ranges.leave();
  }

private:
  /// A sum of the counters and a constant, and one of the parameters.
  struct Parts {
    Expr varying, fixed;
  };

  Interval getInterval(unsigned position) {
    if (position >= intervals.size())
      intervals = findIntervals(parameters, input);
    return intervals[position];
  }

  /// `fixed` as one parameter, which is exact whatever its terms reach.
  Expr settle(const Expr &fixed) {
    bool isPlain =
        fixed.isConstant() || (fixed.terms().size() == 1 && ranges.fits(fixed));
    return isPlain ? fixed : parameters.name(fixed);
  }

  /// `fixed` clamped to `range`, as far as an index can hold its ends.
  Expr cut(Expr fixed, const Interval &range) {
    const Interval &index = ranges.getIndex();
    Interval own = ranges.ofTerms(fixed);
    auto isConstant = [&](Interval::End end) {
      return index.least < end && end <= index.greatest;
    };
    if (own.least < range.least && isConstant(range.least))
      fixed = parameters.maximum({fixed, int64_t(range.least)});
    if (own.greatest > range.greatest && isConstant(range.greatest))
      fixed = parameters.minimum({fixed, int64_t(range.greatest)});
    return settle(fixed);
  }

  /// `expr` must use the shifted counters.
  Parts split(const Expr &expr) {
    Parts parts{expr.constant(), 0};
    for (const Expr::Term &term : expr.terms()) {
      Expr whole(term);
      if (whole.depth() == 0) {
        parts.fixed = parts.fixed + whole;
      } else if (!term.dividend) {
        parts.varying = parts.varying + whole;
      } else {
        // (v + f) / d = (v + f mod d) / d + f / d
        auto [varying, fixed] = split(*term.dividend);
        varying = varying + settle(fixed.mod(term.number));
        bool isMod = term.kind == Expr::Kind::Mod;
        varying =
            isMod ? varying.mod(term.number) : varying.floorDiv(term.number);
        parts.varying = parts.varying + varying * term.coefficient;
        if (!isMod)
          parts.fixed =
              parts.fixed + fixed.floorDiv(term.number) * term.coefficient;
      }
    }
    return parts;
  }

  /// `parts` as a sum that fits. Beyond `range`, its value does not matter.
  Expr join(const Parts &parts, const Interval &range) {
    if (Expr sum = parts.varying + parts.fixed; ranges.fits(sum))
      return sum;
    return parts.varying +
           cut(parts.fixed, range + ranges.ofTerms(parts.varying) * -1);
  }

  /// Shifts `loop`, and goes into it.
  void enter(Loop &loop) {
    std::vector<Parts> lowers;
    std::vector<Expr> starts;
    Interval near{0, 0}, first = ranges.getIndex();
    for (const Expr &lower : loop.lower) {
      lowers.push_back(split(lower.substitute(counters)));
      starts.push_back(lowers.back().fixed);
      near = near | ranges.ofTerms(lowers.back().varying);
      Interval own = ranges.of(lowers.back().varying + lowers.back().fixed);
      first = lowers.size() == 1 ? own : first.max(own);
    }
    Expr start;
    if (!lowers.empty() && !(near + kSmall).contains(first)) {
      start = parameters.maximum(std::move(starts));
      first = near;
    }
    for (size_t k = 0; k < lowers.size(); ++k) {
      const auto &[varying, fixed] = lowers[k];
      Interval lag = first + ranges.ofTerms(varying) * -1;
      loop.lower[k] = start == 0 ? join(lowers[k], first)
                                 : varying + cut(fixed - start, {lag.least, 0});
    }
    for (Expr &upper : loop.upper)
      upper = join(split(upper.substitute(counters) - start),
                   first + Interval{0, kMaxIterations} * loop.step);
    counters.push_back(Expr::loop(counters.size()) + start);
    ranges.enter(loop);
  }

  /// Has the sign of `expr`.
  Expr shiftTest(const Expr &expr) {
    return join(split(expr.substitute(counters)), {-1, 1}).substitute(undo);
  }

  /// Equals `expr` wherever that fits.
  Expr shiftPosition(const Expr &expr) {
    auto [varying, fixed] = split(expr.substitute(counters));
    return (varying + settle(fixed)).substitute(undo);
  }

  void shift(std::vector<GuardNode> &body) {
    for (GuardNode &node : body) {
      for (Constraint &constraint : node.test)
        constraint.expr = shiftTest(constraint.expr);
      shift(node.then);
      shift(node.otherwise);
    }
  }

  static constexpr Interval kSmall{-kMaxIterations, kMaxIterations};

  Parameters &parameters;
  const Scop &input;
  std::vector<Interval> intervals;
  /// Of the shifted counters.
  Ranges ranges;
  /// The counters as they were, in terms of the shifted ones, and the reverse
  /// for the loops around the nest.
  std::vector<Expr> counters, undo;
};

} // namespace

Nests poly::shift(Nests nests, const Scop &input, bool hoistsBounds) {
  Shifter shifter(nests.parameters, input);
  for (Expansion &array : nests.expansions)
    shifter.shift(array);
  for (PerfectNest &nest : nests.nests)
    shifter.shift(nest, hoistsBounds);
  return nests;
}
