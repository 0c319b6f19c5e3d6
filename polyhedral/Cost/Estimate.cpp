#include "polyhedral/Cost/Estimate.h"

#include "polyhedral/Cost/Count.h"

#include <algorithm>
#include <cmath>

using namespace polyperfect;
using namespace polyperfect::poly;

/// About how many points of the iteration space one estimate visits.
static constexpr double kSampleBudget = 200;
static constexpr double kMaxSamplesPerLoop = 8;
/// Its multiples have evenly spread fractions.
static constexpr double kGoldenRatio = 1.618033988749895;

namespace {

/// Integrates the trip counts by the midpoint rule.
class Sampler {
public:
  Sampler(const Loops &loops, const Condition &where,
          const std::vector<int64_t> &values, int64_t leastTrips)
      : loops(loops), values(values), leastTrips(leastTrips),
        counters(loops.size()), levels(loops.size()) {
    for (const Loop &loop : loops)
      for (const auto *bounds : {&loop.lower, &loop.upper})
        for (const Expr &bound : *bounds)
          markUsed(bound, loops.size());
    for (const Clause &clause : where.clauses())
      addClause(clause);
    for (const Level &level : levels)
      numUsed += level.isUsed;
  }

  double count(double maxSamples) { return count(0, numUsed, maxSamples); }
  unsigned getNumUsed() const { return numUsed; }

private:
  struct Level {
    /// Whether what is inside the loop depends on its counter.
    bool isUsed = false;
    /// What `where` says of the counter: further bounds, and the rest.
    Loop range;
    Condition test;
  };

  void markUsed(const Expr &expr, unsigned depth) {
    if (expr.isConstant())
      return;
    expr.forEachVariable([&](const Expr::Term &term) {
      if (term.kind == Expr::Kind::Loop && term.number < depth)
        levels[term.number].isUsed = true;
    });
  }

  void addClause(const Clause &clause) {
    unsigned depth = Condition(clause).depth();
    if (depth == 0 || depth > loops.size())
      return;
    Level &level = levels[depth - 1];
    Loop range = boundsIn(clause, depth - 1);
    bool isBound = !range.lower.empty() || !range.upper.empty();
    if (!isBound)
      level.test.add(clause);
    for (auto side : {&Loop::lower, &Loop::upper})
      for (Expr &bound : range.*side) {
        isPeriodic |= bound.hasDivision();
        (level.range.*side).push_back(std::move(bound));
      }
    isPeriodic |= level.test.countDivisions() > 0;
    for (const Constraint &constraint : clause.constraints)
      markUsed(constraint.expr, depth - isBound);
  }

  /// `numLeft` of the loops from `level` on share `maxSamples`.
  double count(unsigned level, unsigned numLeft, double maxSamples) {
    if (level == loops.size())
      return 1;
    bool isUsed = levels[level].isUsed;
    if (loops[level].lower.empty() || loops[level].upper.empty()) {
      counters[level] = kNominalSize / 2;
      return count(level + 1, numLeft - isUsed, maxSamples);
    }
    Trips run =
        evaluateTrips(loops[level], counters, values, levels[level].range);
    auto trips = double(std::max(run.count, leastTrips));
    if (trips == 0 || !isUsed)
      return trips == 0 ? 0 : trips * count(level + 1, numLeft, maxSamples);
    // The addend keeps an exact root from being rounded down.
    double samples = std::clamp(
        std::floor(std::pow(maxSamples, 1.0 / numLeft) + 1e-6), 1.0, trips);
    double sum = 0;
    for (int64_t k = 0; double(k) < samples; ++k) {
      double shift = isPeriodic ? double(numVisited++) * kGoldenRatio : 0;
      auto trip =
          int64_t((double(k) + std::fmod(0.5 + shift, 1)) * trips / samples);
      counters[level] = (Expr(trip) * loops[level].step + run.first).constant();
      if (levels[level].test.holdsAt(counters, values))
        sum += count(level + 1, numLeft - 1, maxSamples / samples);
    }
    return sum * trips / samples;
  }

  const Loops &loops;
  const std::vector<int64_t> &values;
  int64_t leastTrips;
  std::vector<int64_t> counters;
  std::vector<Level> levels;
  unsigned numUsed = 0, numVisited = 0;
  /// Evenly spaced points could all pass a test such as `i mod 2 = 0`, or all
  /// fail it. So then each is shifted within its share of the loop.
  bool isPeriodic = false;
};

} // namespace

double poly::estimateIterations(const Loops &loops,
                                const Parameters &parameters) {
  std::vector<int64_t> values = parameters.evaluate(
      std::vector<int64_t>(parameters.getNumInputs(), kNominalSize));
  Sampler sampler(loops, {}, values, /*leastTrips=*/1);
  return sampler.count(std::min(
      kSampleBudget, std::pow(kMaxSamplesPerLoop, sampler.getNumUsed())));
}

double poly::countIterations(const Loops &loops, const Condition &where,
                             const std::vector<int64_t> &values,
                             double maxSamples) {
  if (where.isNever())
    return 0;
  return Sampler(loops, where, values, /*leastTrips=*/0).count(maxSamples);
}

/// Marks the parameters whose growth makes a loop under `node` longer, and
/// those whose growth makes one shorter.
static void findTrends(const Node &node, std::vector<bool> &lengthens,
                       std::vector<bool> &shortens) {
  std::function<void(const Expr &, bool)> visit = [&](const Expr &bound,
                                                      bool isUpper) {
    for (const Expr::Term &term : bound.terms())
      if (term.dividend)
        visit(*term.dividend, isUpper == (term.coefficient > 0));
      else if (term.kind == Expr::Kind::Parameter)
        (isUpper == (term.coefficient > 0) ? lengthens
                                           : shortens)[term.number] = true;
  };
  for (const Expr &bound : node.loop.lower)
    visit(bound, false);
  for (const Expr &bound : node.loop.upper)
    visit(bound, true);
  for (const Node &child : node.children)
    findTrends(child, lengthens, shortens);
}

std::vector<int64_t> poly::nominalInputs(const Scop &scop, int64_t size) {
  std::vector<int64_t> inputs(scop.numParameters, size);
  if (inputs.empty())
    return inputs;
  std::vector<bool> lengthens(inputs.size()), shortens(inputs.size());
  findTrends(scop.root, lengthens, shortens);
  for (const Loop &loop : scop.enclosing)
    findTrends({loop, {}}, lengthens, shortens);
  for (size_t k = 0; k < inputs.size(); ++k)
    if (shortens[k] && !lengthens[k])
      inputs[k] = 0;
  for (size_t k = 0; k < inputs.size(); ++k)
    if (Interval known = scop.intervalOf(k); known.least <= known.greatest)
      inputs[k] = int64_t(std::clamp<Interval::End>(
          inputs[k], std::min<Interval::End>(known.least, INT32_MAX),
          std::max<Interval::End>(known.greatest, INT32_MIN)));
  return inputs;
}

Expr poly::cheapestBound(Loops loops, const std::vector<Expr> &candidates,
                         std::vector<Expr> Loop::*side,
                         const Parameters &parameters) {
  if (candidates.size() == 1)
    return candidates.front();
  std::vector<double> iterations;
  for (const Expr &candidate : candidates) {
    loops.back().*side = {candidate};
    iterations.push_back(estimateIterations(loops, parameters));
  }
  return candidates[std::min_element(iterations.begin(), iterations.end()) -
                    iterations.begin()];
}
