#include "polyhedral/Analysis/Estimate.h"

#include <algorithm>
#include <cmath>

using namespace polyperfect;
using namespace polyperfect::poly;

/// About how many points of the iteration space one estimate visits.
static constexpr double kSampleBudget = 200;
static constexpr int kMaxSamplesPerLoop = 8;

namespace {

/// Integrates the trip counts by the midpoint rule.
class Sampler {
public:
  Sampler(const Loops &loops, const Parameters &parameters)
      : loops(loops), counters(loops.size()), isUsed(loops.size()),
        values(parameters.evaluate(
            std::vector<int64_t>(parameters.getNumInputs(), kNominalSize))) {
    for (const Loop &loop : loops)
      for (const auto *bounds : {&loop.lower, &loop.upper})
        for (const Expr &bound : *bounds)
          bound.forEachVariable([&](const Expr::Term &term) {
            if (term.kind == Expr::Kind::Loop)
              isUsed[term.number] = true;
          });
    auto numUsed = double(std::count(isUsed.begin(), isUsed.end(), true));
    while (samplesPerLoop > 1 &&
           std::pow(samplesPerLoop, numUsed) > kSampleBudget)
      --samplesPerLoop;
  }

  double count(unsigned level) {
    if (level == loops.size())
      return 1;
    const Loop &loop = loops[level];
    if (loop.lower.empty() || loop.upper.empty())
      return count(level + 1);
    int64_t first = INT64_MIN, end = INT64_MAX;
    for (const Expr &bound : loop.lower)
      first = std::max(first, bound.evaluate(counters, values));
    for (const Expr &bound : loop.upper)
      end = std::min(end, bound.evaluate(counters, values));
    int64_t trips =
        std::max<int64_t>((Expr(end) - first).ceilDiv(loop.step).constant(), 1);
    int64_t samples =
        isUsed[level] ? std::min<int64_t>(trips, samplesPerLoop) : 1;
    double sum = 0;
    for (int64_t k = 0; k < samples; ++k) {
      auto trip = int64_t((double(k) + 0.5) * double(trips) / double(samples));
      counters[level] = (Expr(trip) * loop.step + first).constant();
      sum += count(level + 1);
    }
    return sum * double(trips) / double(samples);
  }

private:
  const Loops &loops;
  std::vector<int64_t> counters;
  std::vector<bool> isUsed;
  std::vector<int64_t> values;
  int samplesPerLoop = kMaxSamplesPerLoop;
};

} // namespace

double poly::estimateIterations(const Loops &loops,
                                const Parameters &parameters) {
  return Sampler(loops, parameters).count(0);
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
