#include "polyhedral/Ranges/Shift.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Ranges/Clamp.h"

#include <numeric>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

class Shifter {
public:
  Shifter(Parameters &parameters, const Scop &input, Starts taken)
      : parameters(parameters), input(input), taken(taken),
        ranges([this](unsigned k) { return getInterval(k); },
               input.indexWidth) {
    // The loops around the nest stay, so `undo` takes their shifts back.
    for (Loop loop : input.enclosing) {
      unsigned level = counters.size();
      enter(loop);
      undo.push_back(Expr::loop(level) -
                     settle(counters[level] - Expr::loop(level)));
    }
    std::vector<int64_t> around;
    for (const Loop &loop : input.enclosing)
      around.push_back(loop.step);
    findSteps(input.root, std::move(around));
  }

  /// The origins of `array` use the input's counters, which stay.
  void shift(Expansion &array) {
    for (auto &[origin, step, size] : array.dimensions) {
      origin = shapeOf(origin) + settle(origin - shapeOf(origin));
      size = cut(size, {0, ranges.getIndex().greatest});
    }
  }

  void shift(PerfectNest &nest, bool hoistsBounds) {
    for (size_t level = nest.numEnclosing; level < nest.loops.size(); ++level) {
      if (level == nest.getFirstOwnLoop())
        nest.entry = nest.entry.rewrite([&](const Expr &test) {
          return shiftTest(test, /*isEquality=*/true);
        });
      Loop &loop = nest.loops[level];
      if (taken == Starts::Varying && nest.scratch.empty() &&
          loop.lower.size() == 1 && loop.lower[0].depth() > 0)
        enterFromStart(loop);
      else
        enter(loop);
      for (auto side : {&Loop::lower, &Loop::upper})
        for (Expr &bound : loop.*side)
          bound = hoistsBounds ? settle(bound) : bound.substitute(undo);
    }
    shift(nest.body);
    nest.forEachStatement([&](Statement &statement) {
      for (unsigned k = 0; k < statement.counters.size(); ++k) {
        Expr &counter = statement.counters[k];
        if (auto parts = takeOutStride(counter, steps[statement.id][k]))
          statement.strided.emplace(k, std::move(*parts));
        counter = shiftPosition(counter);
      }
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

  void findSteps(const Node &node, std::vector<int64_t> around) {
    if (node.isLoop())
      around.push_back(node.loop.step);
    for (const Node &child : node.children)
      findSteps(child, around);
    if (node.kind == Node::Kind::Statement)
      steps[node.statement.id] = std::move(around);
  }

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
    bool stays =
        taken != Starts::Far && !ranges.getIndex().contains(kSmall * loop.step);
    if (!lowers.empty() && !stays && !(near + kSmall).contains(first)) {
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

  /// Makes `loop` count from 0, and goes into it.
  void enterFromStart(Loop &loop) {
    Expr start = std::exchange(loop.lower[0], 0).substitute(counters);
    for (Expr &upper : loop.upper)
      upper = join(split(upper.substitute(counters) - start),
                   Interval{0, kMaxIterations} * loop.step);
    counters.push_back(Expr::loop(counters.size()) + start);
    ranges.enter(loop);
  }

  /// If a product in `parts` might not fit, divides the varying part by its
  /// common factor, and returns that. Otherwise returns 1.
  int64_t takeOutFactor(Parts &parts) const {
    int64_t factor = 0;
    for (const Expr::Term &term : parts.varying.terms())
      factor = std::gcd(factor, term.coefficient);
    if (factor <= 1 || ranges.partsFit(parts.varying))
      return 1;
    int64_t constant = parts.varying.constant();
    parts = {(parts.varying - constant).floorDiv(factor),
             parts.fixed + constant};
    return factor;
  }

  /// Is negative where `expr` is. With `isEquality`, it is also 0 where that
  /// is.
  Expr shiftTest(const Expr &expr, bool isEquality) {
    Parts parts = split(expr.substitute(counters));
    if (int64_t factor = takeOutFactor(parts); factor > 1) {
      Expr below = parts.fixed.floorDiv(factor);
      parts = isEquality ? Parts{parts.varying * 2,
                                 below + parts.fixed.ceilDiv(factor)}
                         : Parts{parts.varying, below};
    }
    return join(parts, {-1, 1}).substitute(undo);
  }

  /// For the `counter` of a loop with `step`, if it needs that. The input adds
  /// the step to it, so there is room to round it up.
  std::optional<StridedCounter> takeOutStride(const Expr &counter,
                                              int64_t step) {
    Parts parts = split(counter.substitute(counters));
    int64_t stride = takeOutFactor(parts);
    Expr rest = (-parts.fixed).mod(stride);
    if (stride == 1 || (stride > step && rest != 0))
      return std::nullopt;
    return StridedCounter{
        stride,
        (parts.varying + settle(parts.fixed.ceilDiv(stride))).substitute(undo),
        settle(rest)};
  }

  /// Equals `expr` wherever that fits.
  Expr shiftPosition(const Expr &expr) {
    auto [varying, fixed] = split(expr.substitute(counters));
    return (varying + settle(fixed)).substitute(undo);
  }

  void shift(std::vector<GuardNode> &body) {
    for (GuardNode &node : body) {
      for (Constraint &constraint : node.test)
        constraint.expr = shiftTest(constraint.expr, constraint.isEquality);
      shift(node.then);
      shift(node.otherwise);
    }
  }

  static constexpr Interval kSmall{-kMaxIterations, kMaxIterations};

  Parameters &parameters;
  const Scop &input;
  Starts taken;
  /// For each statement, those of the input's loops around it.
  std::map<unsigned, std::vector<int64_t>> steps;
  std::vector<Interval> intervals;
  /// Of the shifted counters.
  Ranges ranges;
  /// The counters as they were, in terms of the shifted ones, and the reverse
  /// for the loops around the nest.
  std::vector<Expr> counters, undo;
};

} // namespace

Nests poly::shift(Nests nests, const Scop &input, bool hoistsBounds,
                  Starts starts) {
  Shifter shifter(nests.parameters, input, starts);
  for (Expansion &array : nests.expansions)
    shifter.shift(array);
  for (PerfectNest &nest : nests.nests)
    shifter.shift(nest, hoistsBounds);
  return nests;
}
