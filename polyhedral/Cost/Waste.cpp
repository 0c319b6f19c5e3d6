#include "polyhedral/Cost/Waste.h"

#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Cost/UnequalSizes.h"

#include "polyhedral/Cost/Cost.h"
#include "polyhedral/Cost/ScratchSize.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// At this size the leading term of a count decides, even in tiled code.
static constexpr int64_t kLargeSize = 1024;
/// A first count takes few points. One that comes near a warning takes more.
static constexpr double kRoughSamples = 16, kFineSamples = 4096;
static constexpr double kErrorOfRoughCount = 1.5, kErrorOfFineCount = 1.01;
/// Before tiling, whole tiles are idle, so less is worth a warning.
static constexpr double kToleratedGrowthOfBox = 1.5;
/// Some nests run only while their symbols are small. Their idle iterations
/// matter if there are this many, which takes a large constant in a bound.
static constexpr double kManyIterations = 1 << 16;
static constexpr int64_t kLargeConstant = 256;
static constexpr std::array<int64_t, 4> kSmallSizes = {-1, 0, 2, 5};
/// This many symbols take those sizes independently; further ones repeat them.
static constexpr unsigned kIndependentSymbols = 3;

namespace {

/// The iterations of the input.
struct InputCount {
  void add(const Node &node, Condition condition) {
    if (outcome && node.dataTest == !*outcome) {
      // The test itself still runs.
      between =
          std::max(between, countIterations(loops, condition, values, samples));
      return;
    }
    if (node.isLoop())
      loops.push_back(node.loop);
    condition.add(node.condition);
    size_t numStatements = 0;
    for (const Node &child : node.children)
      if (child.kind == Node::Kind::Statement)
        ++numStatements;
      else
        add(child, condition);
    if (node.isLoop() && numStatements == node.children.size())
      innermost += countBusy(node, condition);
    else if (numStatements > 0)
      between = std::max(between, countBusy(node, condition));
    if (node.isLoop())
      loops.pop_back();
  }

  /// The iterations in which a statement right below `node` runs, or more. A
  /// loop that was read from a schedule tree is wider than its statements.
  double countBusy(const Node &node, const Condition &condition) const {
    double all = countIterations(loops, condition, values, samples), sum = 0;
    std::vector<Condition> domains;
    for (const Node &child : node.children) {
      const Condition &domain = child.statement.domain;
      if (child.kind != Node::Kind::Statement ||
          std::count(domains.begin(), domains.end(), domain) > 0)
        continue;
      if (domain.isAlways())
        return all;
      sum += countIterations(loops, condition & domain, values, samples);
      domains.push_back(domain);
    }
    return domains.empty() ? all : std::min(all, sum);
  }

  const std::vector<int64_t> &values;
  double samples;
  Loops loops;
  /// The value that every test on data is taken to have. If unset, both
  /// branches of each test are counted.
  std::optional<bool> outcome;
  /// Of innermost loops, and the most runs of any statement between loops.
  double innermost = 0, between = 0;
};

} // namespace

/// How many times the iterations of `scop` the nests with these `hulls` run at
/// the given `inputs`. It is 0 if they run fewer than `leastTrips`, or if their
/// bounds overflow there.
static double sampleGrowth(const Scop &scop, const std::vector<Loops> &hulls,
                           const Parameters &parameters, Sizes inputs,
                           double samples, double leastTrips = 0,
                           std::optional<bool> outcome = std::nullopt) try {
  inputs.resize(parameters.getNumInputs());
  std::vector<int64_t> values = parameters.evaluate(std::move(inputs));
  double trips = 0;
  for (const Loops &hull : hulls)
    trips += countIterations(hull, scop.context, values, samples);
  if (trips < leastTrips)
    return 0;
  InputCount input{values, samples, scop.enclosing, outcome};
  input.add(scop.root, scop.context);
  return trips / std::max({input.innermost, input.between, 1.0});
} catch (const Overflow &) {
  return 0;
}

/// The same, with as many samples as it takes to decide on a warning.
static double measureGrowth(const Scop &scop, const std::vector<Loops> &hulls,
                            const Parameters &parameters, const Sizes &inputs,
                            double leastTrips = 0,
                            std::optional<bool> outcome = std::nullopt) {
  auto measure = [&](double samples) {
    return sampleGrowth(scop, hulls, parameters, inputs, samples, leastTrips,
                        outcome);
  };
  double growth = measure(kRoughSamples);
  return growth * kErrorOfRoughCount > kToleratedGrowth ? measure(kFineSamples)
                                                        : growth;
}

static bool hasLargeConstant(const Node &node) {
  auto isLarge = [](const Expr &bound) {
    return bound.hasConstantFrom(kLargeConstant);
  };
  const Loop &loop = node.loop;
  return loop.step >= kLargeConstant ||
         std::any_of(loop.lower.begin(), loop.lower.end(), isLarge) ||
         std::any_of(loop.upper.begin(), loop.upper.end(), isLarge) ||
         std::any_of(node.children.begin(), node.children.end(),
                     hasLargeConstant);
}

/// The first growth beyond what is tolerated, as the symbols take the small
/// sizes; or 0.
static double findGrowthAtSmallSizes(const Scop &scop,
                                     const std::vector<Loops> &hulls,
                                     const Parameters &parameters) {
  unsigned numIndependent = std::min(scop.numParameters, kIndependentSymbols);
  auto numChoices = size_t(std::pow(kSmallSizes.size(), numIndependent));
  for (size_t choice = 0; choice < numChoices; ++choice) {
    std::vector<int64_t> inputs;
    for (size_t rest = choice; inputs.size() < numIndependent;
         rest /= kSmallSizes.size())
      inputs.push_back(kSmallSizes[rest % kSmallSizes.size()]);
    while (inputs.size() < scop.numParameters)
      inputs.push_back(inputs[inputs.size() - numIndependent]);
    if (double growth =
            measureGrowth(scop, hulls, parameters, inputs, kManyIterations);
        growth > kToleratedGrowth * kErrorOfFineCount)
      return growth;
  }
  return 0;
}

std::string poly::formatFactor(double factor) {
  auto tenths = std::llround(std::min(factor, 10.0) * 10);
  return tenths >= 100
             ? formatCount(factor)
             : std::to_string(tenths / 10) + "." + std::to_string(tenths % 10);
}

static std::string runsTimes(double growth) {
  return "the perfect form runs " + formatFactor(growth) +
         " times the input's iterations";
}

/// Says how many times the input's iterations the `hulls` run, if that is more
/// than `tolerated`.
static std::optional<std::string>
describeGrowth(const Scop &scop, const std::vector<Loops> &hulls,
               const Parameters &parameters, double tolerated) {
  bool isSymbolic = scop.numParameters > 0;
  auto measure = [&](int64_t size) {
    return measureGrowth(scop, hulls, parameters, nominalInputs(scop, size));
  };
  double nominal = measure(kNominalSize);
  double large = isSymbolic ? measure(kLargeSize) : nominal;
  if (std::max(nominal, large) <= tolerated) {
    if (isSymbolic && hasLargeConstant(scop.root))
      if (double small = findGrowthAtSmallSizes(scop, hulls, parameters))
        return runsTimes(small) + " at some small values of the symbols";
    return std::nullopt;
  }
  if (!isSymbolic)
    return runsTimes(nominal);
  bool isWorse = large > nominal * kErrorOfFineCount;
  bool growsInDegree =
      nominal > 0 && large > std::sqrt(kLargeSize / kNominalSize) * nominal;
  std::vector<int64_t> inputs = nominalInputs(scop);
  bool hasStart = std::count(inputs.begin(), inputs.end(), 0) > 0;
  return (growsInDegree ? "the iterations grow in degree: " : "") +
         runsTimes(isWorse ? large : nominal) + " if each symbol is " +
         std::to_string(isWorse ? kLargeSize : kNominalSize) +
         (hasStart ? ", or 0 where it starts a loop" : "");
}

/// Such as "2 of the symbols at 32 and 1 at 1024".
static std::string describeSizes(const Sizes &sizes) {
  std::map<int64_t, unsigned> counts;
  for (int64_t size : sizes)
    ++counts[size];
  std::string text;
  for (auto [size, count] : counts) {
    bool isFirst = text.empty();
    if (!isFirst)
      text += size == counts.rbegin()->first ? " and " : ", ";
    text += std::to_string(count) + (isFirst ? " of the symbols at " : " at ") +
            std::to_string(size);
  }
  return text;
}

/// As `describeGrowth`, where some symbols are far larger than the others.
static std::optional<std::string>
describeGrowthAtUnequalSizes(const Scop &scop, const std::vector<Loops> &hulls,
                             const Parameters &parameters) {
  if (parameters.getNumInputs() < 2 || scop.areParametersRelated)
    return std::nullopt;
  auto measure = [&](const Sizes &sizes, double samples) {
    return allows(scop.context, parameters, sizes)
               ? sampleGrowth(scop, hulls, parameters, sizes, samples)
               : 0;
  };
  std::optional<Sizes> worst = findWorstSizes(
      scop, parameters, kToleratedGrowth,
      [&](const Sizes &sizes) { return measure(sizes, kRoughSamples); });
  if (!worst)
    return std::nullopt;
  // The count is more exact where the sizes are closer.
  Sizes closer = *worst;
  for (int64_t &size : closer)
    size = std::min(size, kLargeSize);
  for (const Sizes &sizes : {closer, *worst})
    if (double growth = measure(sizes, kFineSamples);
        growth > kToleratedGrowth * kErrorOfFineCount)
      return runsTimes(growth) + " with " + describeSizes(sizes);
  return std::nullopt;
}

bool poly::hasDataTest(const Node &node) {
  return node.dataTest ||
         std::any_of(node.children.begin(), node.children.end(), hasDataTest);
}

/// As `describeGrowth`, if all tests on data fail or all hold, whichever leaves
/// the input fewer iterations.
static std::optional<std::string>
describeGrowthOnData(const Scop &scop, const std::vector<Loops> &hulls,
                     const Parameters &parameters) {
  if (!hasDataTest(scop.root))
    return std::nullopt;
  double growth = 0;
  for (bool outcome : {false, true})
    growth = std::max(growth, measureGrowth(scop, hulls, parameters,
                                            nominalInputs(scop), 0, outcome));
  if (growth <= kToleratedGrowth * kErrorOfFineCount)
    return std::nullopt;
  return "where data skip a loop or cut it short, the perfect form runs up "
         "to " +
         formatFactor(growth) + " times the input's iterations" +
         (scop.numParameters > 0
              ? " if each symbol is " + std::to_string(kNominalSize)
              : "");
}

static std::vector<Loops> hullsOf(const std::vector<PerfectNest> &nests) {
  std::vector<Loops> hulls;
  for (const PerfectNest &perfect : nests)
    if (!perfect.entry.isNever() && !perfect.body.empty())
      hulls.push_back(perfect.loops);
  return hulls;
}

std::optional<std::string>
poly::explainIdleIterations(const Scop &scop,
                            const std::vector<PerfectNest> &nests,
                            const Parameters &parameters) {
  std::vector<Loops> hulls = hullsOf(nests);
  std::optional<std::string> text = describeGrowth(
      scop, hulls, parameters, kToleratedGrowth * kErrorOfFineCount);
  if (!text)
    text = describeGrowthOnData(scop, hulls, parameters);
  return text ? text : describeGrowthAtUnequalSizes(scop, hulls, parameters);
}

/// The same, with the option that avoids them.
static std::optional<std::string>
adviseOnIdleIterations(const Scop &scop, const std::vector<PerfectNest> &nests,
                       const Parameters &parameters, const Request &request) {
  if (request.bounds == Bounds::Normalized)
    if (std::optional<std::string> text = describeGrowth(
            scop, hullsOf(nests), parameters, kToleratedGrowthOfBox))
      return *text + "; tile-sizes makes no tile that is wholly idle";
  std::optional<std::string> text =
      explainIdleIterations(scop, nests, parameters);
  if (text && request.flatten)
    *text += "; in the original order, flatten runs no idle iteration";
  else if (text && !request.isForCgra())
    *text += "; flatten runs no idle iteration";
  return text;
}

std::vector<std::string> poly::findWaste(const Scop &scop,
                                         const std::vector<PerfectNest> &nests,
                                         const std::vector<Expansion> &arrays,
                                         const Parameters &parameters,
                                         const Request &request) {
  std::vector<std::string> warnings;
  auto warn = [&](std::optional<std::string> text) {
    if (text &&
        std::find(warnings.begin(), warnings.end(), *text) == warnings.end())
      warnings.push_back(std::move(*text));
  };
  for (const Expansion &array : arrays)
    warn(explainScratch({array}, scop, parameters, request));
  for (const PerfectNest &perfect : nests)
    for (const Scratch &array : perfect.scratch)
      warn(explainScratch(array, scop, parameters, request));
  warn(adviseOnIdleIterations(scop, nests, parameters, request));
  return warnings;
}
