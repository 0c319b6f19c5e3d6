#include "polyhedral/Cost/UnequalSizes.h"

#include "polyhedral/Cost/Estimate.h"

#include <algorithm>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// A large size is this many times a small one, unless the context bounds it.
static constexpr int64_t kSpread = 1024, kLeastSpread = 16;
/// No context moves a size further than this, so that counts do not overflow.
static constexpr int64_t kMaxSmallSize = int64_t(1) << 20;
/// A climb tries each symbol this often at most.
static constexpr unsigned kMaxRounds = 3;
/// A smaller gain is a term of lower degree. A step for it could lead away from
/// the worst corner.
static constexpr double kLeastGain = 1.002;

namespace {
struct SizeRange {
  int64_t small, large;
};
} // namespace

bool poly::allows(const Condition &context, const Parameters &parameters,
                  const Sizes &sizes) try {
  std::vector<int64_t> values = parameters.evaluate(sizes);
  const std::vector<Clause> &clauses = context.clauses();
  return std::all_of(clauses.begin(), clauses.end(), [&](const Clause &clause) {
    return Condition(clause).depth() > 0 || clause.holdsAt({}, values);
  });
} catch (const Overflow &) {
  return false;
}

/// The small size is the nominal one if it can be, since a loop such as
/// `1 to n - 1` is empty at tiny sizes.
static SizeRange findSizeRange(const Condition &context, unsigned symbol) {
  int64_t least = 1, most = INT64_MAX;
  for (const Clause &clause : context.clauses()) {
    const auto &[expr, isEquality] = clause.constraints.front();
    Expr own = Expr::parameter(symbol);
    bool isLower = expr.hasTermsOf(own);
    if (clause.isNegated || !(isLower || expr.hasTermsOf(-own)))
      continue;
    int64_t bound = isLower ? (-expr).constant() : expr.constant();
    if (isLower || isEquality)
      least = std::max(least, std::min(bound, kMaxSmallSize));
    if (!isLower || isEquality)
      most = std::min(most, bound);
  }
  int64_t large = std::min(most, std::max(least, kNominalSize) * kSpread);
  int64_t small = std::max(least, std::min(kNominalSize, large / kLeastSpread));
  return {std::min(small, large), large};
}

std::optional<Sizes>
poly::findWorstSizes(const Scop &scop, const Parameters &parameters,
                     double least,
                     const std::function<double(const Sizes &)> &measure) {
  // A symbol that only starts a loop stays at 0.
  Sizes sizes = nominalInputs(scop);
  sizes.resize(parameters.getNumInputs());
  std::map<unsigned, SizeRange> ranges;
  for (unsigned k = 0; k < sizes.size(); ++k)
    if (sizes[k] != 0)
      ranges[k] = findSizeRange(scop.context, k);

  std::map<Sizes, double> known;
  auto measureOnce = [&] {
    auto [entry, isNew] = known.try_emplace(sizes);
    return isNew ? entry->second = measure(sizes) : entry->second;
  };
  std::optional<Sizes> worst;
  for (auto start : {&SizeRange::small, &SizeRange::large}) {
    for (const auto &[k, range] : ranges)
      sizes[k] = range.*start;
    double height = measureOnce(), before = -1;
    for (unsigned round = 0; round < kMaxRounds && height > before; ++round) {
      before = height;
      for (const auto &[k, range] : ranges) {
        int64_t old = sizes[k];
        sizes[k] = old == range.small ? range.large : range.small;
        if (double next = measureOnce(); next > height * kLeastGain)
          height = next;
        else
          sizes[k] = old;
      }
    }
    if (height > least) {
      least = height;
      worst = sizes;
    }
  }
  return worst;
}
