#include "polyhedral/Ranges/Fit.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Ranges/Clamp.h"
#include "polyhedral/Ranges/Shift.h"

#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Finding out whether a clamp is needed checks all nests again.
static constexpr unsigned kMaxClampsTried = 16;

namespace {

/// Goes through all that some nests compute.
class FitCheck {
public:
  FitCheck(const Nests &nests, const Scop &input, bool hoistsBounds)
      : nests(nests), input(input), hoistsBounds(hoistsBounds),
        intervals(findIntervals(nests.parameters, input)), inside(intervals),
        isChecked(intervals.size()),
        before([&](unsigned k) { return intervals[k]; }, input.indexWidth),
        ranges([&](unsigned k) { return inside[k]; }, input.indexWidth) {}

  bool run() {
    limitByRoot();
    for (const Loop &loop : input.enclosing)
      ranges.enter(loop);
    return std::all_of(nests.expansions.begin(), nests.expansions.end(),
                       [&](const Expansion &array) { return fits(array); }) &&
           std::all_of(nests.nests.begin(), nests.nests.end(),
                       [&](const PerfectNest &nest) { return fits(nest); });
  }

private:
  /// If nothing ends the program, a run completes the outermost loop.
  void limitByRoot() {
    const Loop &root = input.root.loop;
    std::optional<unsigned> position = findRootSize(input);
    if (!position || root.step != 1)
      return;
    Interval &size = inside[*position];
    size = size & Interval{size.least, Interval::End(kMaxIterations) +
                                           root.lower[0].constant() -
                                           root.upper[0].constant()};
  }

  /// Whether the parameters in `expr` can be computed before the nest.
  bool hasParameters(const Expr &expr) {
    bool hasAll = true;
    expr.forEachVariable([&](const Expr::Term &term) {
      if (term.kind != Expr::Kind::Parameter || isChecked[term.number])
        return;
      isChecked[term.number] = true;
      const auto *derived = nests.parameters.getDefinition(term.number);
      if (derived && !derived->isWide)
        for (const Expr &operand : derived->operands)
          hasAll &= fits(operand, before);
    });
    return hasAll;
  }

  bool fits(const Expr &expr, const Ranges &where) {
    return hasParameters(expr) && where.fits(expr);
  }

  bool fits(const std::vector<Constraint> &test) {
    return std::all_of(test.begin(), test.end(), [&](const Constraint &one) {
      return fits(one.expr, ranges);
    });
  }

  bool fits(const std::vector<GuardNode> &body) {
    return std::all_of(body.begin(), body.end(), [&](const GuardNode &node) {
      return fits(node.test) && fits(node.then) && fits(node.otherwise);
    });
  }

  /// A counter or a subscript has a value that fits wherever it is used.
  bool canCompute(const Expr &position) {
    return hasParameters(position) && ranges.partsFit(position);
  }

  bool canCompute(const Statement &statement) {
    for (unsigned k = 0; k < statement.counters.size(); ++k)
      if (auto parts = statement.strided.find(k);
          parts == statement.strided.end()
              ? !canCompute(statement.counters[k])
              : !canCompute(parts->second.multiple) ||
                    !canCompute(parts->second.rest))
        return false;
    // The subscripts of an expanded scalar use the expanded sums.
    for (const Access &access : input.bodies[statement.id].accesses)
      for (const Expansion &array : nests.expansions)
        for (size_t k = 0; k < array.dimensions.size(); ++k)
          if (!statement.strided.empty() && access.storage == array.storage &&
              !canCompute(
                  array.subscriptOf(statement, input.enclosing.size(), k)))
            return false;
    return true;
  }

  bool fits(const Expansion &array) {
    return std::all_of(array.dimensions.begin(), array.dimensions.end(),
                       [&](const Expansion::Dimension &dimension) {
                         return fits(dimension.size, before) &&
                                hasParameters(dimension.origin);
                       });
  }

  /// `originals` are the input's loops that are reached wherever `loop` is, so
  /// that their bounds fit. They become the children of the one that `loop` is.
  bool enter(const Loop &loop, std::vector<const Node *> &originals) {
    for (auto side : {&Loop::lower, &Loop::upper})
      for (const Expr &bound : loop.*side) {
        auto has = [&](const Node *node) {
          const std::vector<Expr> &own = node->loop.*side;
          return std::find(own.begin(), own.end(), bound) != own.end();
        };
        bool isOriginal = !hoistsBounds && !bound.hasDivision() &&
                          std::any_of(originals.begin(), originals.end(), has);
        if (!isOriginal && !fits(bound, hoistsBounds ? before : ranges))
          return false;
      }
    bool isOriginal = false;
    for (const Node *node : std::exchange(originals, {})) {
      if (!node->loop.hasSameRange(loop))
        continue;
      isOriginal = true;
      // What stands before a child might end the program.
      for (const Node &child : node->children)
        if (child.isLoop() && !input.mayNotReturn())
          originals.push_back(&child);
    }
    Expr counter = Expr::loop(ranges.getLoops().size());
    ranges.enter(loop);
    if (isOriginal)
      ranges.assumeLastStepFits();
    // The counter takes one more step before it is compared.
    return isOriginal || loop.step == 1 || ranges.fits(counter + loop.step) ||
           std::any_of(loop.upper.begin(), loop.upper.end(), [&](auto &upper) {
             std::optional<Expr> last = lastValue(loop, upper);
             return last && ranges.fits(*last + loop.step);
           });
  }

  bool fits(const PerfectNest &nest) {
    std::vector<const Node *> originals = {&input.root};
    for (size_t level = nest.numEnclosing; level < nest.loops.size(); ++level) {
      for (const Clause &clause : nest.entry.clauses())
        if (level == nest.getFirstOwnLoop() && !fits(clause.constraints))
          return false;
      if (!enter(nest.loops[level], originals))
        return false;
    }
    bool fitsAll = fits(nest.body);
    for (const Scratch &array : nest.scratch)
      fitsAll &= fits(array);
    nest.forEachStatement(
        [&](const Statement &statement) { fitsAll &= canCompute(statement); });
    while (ranges.getLoops().size() > nest.numEnclosing)
      ranges.leave();
    return fitsAll;
  }

  const Nests &nests;
  const Scop &input;
  bool hoistsBounds;
  /// Of the parameters: anywhere, and where the nest is reached.
  std::vector<Interval> intervals, inside;
  std::vector<bool> isChecked;
  Ranges before, ranges;
};

} // namespace

std::vector<Interval> poly::fitParameters(Parameters &parameters,
                                          const Scop &input) {
  std::vector<Interval> intervals = findIntervals(parameters, input);
  auto ofParameter = [&](unsigned k) { return intervals[k]; };
  Ranges narrow(ofParameter, input.indexWidth);
  for (unsigned k = parameters.getNumInputs(); k < parameters.size(); ++k)
    for (const Expr &operand : parameters.getDefinition(k)->operands) {
      if (!narrow.fitsTwoWords(operand))
        throw Overflow();
      if (!narrow.fits(operand))
        parameters.makeWide(k);
    }
  return intervals;
}

std::optional<Nests> poly::fitRanges(Nests &nests, const Scop &input,
                                     bool isRescheduled, bool hoistsBounds) {
  auto fits = [&](const Nests &tried) {
    return FitCheck(tried, input, hoistsBounds).run();
  };
  if (fits(nests))
    return std::nullopt;

  std::vector<Interval> &clamps = nests.parameters.clamps;
  clamps = findClamps(input, isRescheduled);
  if (fits(nests)) {
    unsigned numTried = 0;
    for (auto end : {&Interval::greatest, &Interval::least})
      for (Interval &clamp : clamps) {
        Interval kept = clamp;
        clamp.*end = Interval().*end;
        if (!(clamp == kept) && (++numTried > kMaxClampsTried || !fits(nests)))
          clamp = kept;
      }
    return std::nullopt;
  }

  clamps = findLimits(input);
  for (Starts starts :
       {Starts::Far, Starts::FarWithShortStep, Starts::Varying}) {
    Nests shifted = shift(nests, input, hoistsBounds, starts);
    fitParameters(shifted.parameters, input);
    if (fits(shifted))
      return shifted;
  }
  throw Overflow();
}
