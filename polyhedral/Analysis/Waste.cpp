#include "polyhedral/Analysis/Waste.h"

#include "polyhedral/Analysis/Cost.h"
#include "polyhedral/Analysis/Estimate.h"
#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>
#include <cmath>

using namespace polyperfect;
using namespace polyperfect::poly;

/// At this size the leading term of a count decides, even in tiled code.
static constexpr int64_t kLargeSize = 1024;
/// A first count takes few points. One that comes near a warning takes more.
static constexpr double kRoughSamples = 16, kFineSamples = 4096;
static constexpr double kErrorOfRoughCount = 1.5, kErrorOfFineCount = 1.01;
/// Before tiling, whole tiles are idle, so less is worth a warning.
static constexpr double kToleratedGrowthOfBox = 1.5;

double poly::countScratchBytes(const Expansion &array, const Scop &scop) {
  double bytes = scop.storages[array.storage].bytes;
  for (const Expansion::Dimension &dimension : array.dimensions)
    if (dimension.size.isConstant())
      bytes *= double(dimension.size.constant());
  return bytes;
}

namespace {

/// Counts the extents that grow with the symbols.
class Degrees {
public:
  Degrees(const Scop &scop, const Parameters &parameters)
      : scop(scop), small(parameters.evaluate(nominalInputs(scop, kLargeSize))),
        large(parameters.evaluate(nominalInputs(scop, 2 * kLargeSize))) {}

  unsigned of(const Expansion &array) const {
    unsigned degree = 0;
    for (const Expansion::Dimension &dimension : array.dimensions)
      degree += grows(dimension.size);
    return degree;
  }

  /// The greatest of the buffers that are touched under `node`.
  unsigned ofData(const Node &node, Loops loops) const {
    unsigned degree = 0;
    if (node.isLoop())
      loops.push_back(node.loop);
    for (const Node &child : node.children)
      degree = std::max(degree, ofData(child, loops));
    if (node.kind != Node::Kind::Statement)
      return degree;
    for (const Access &access : scop.actions[node.statement.action].accesses) {
      unsigned own = 0;
      for (const std::optional<Expr> &subscript : access.subscripts)
        own += !subscript || spreads(*subscript, loops);
      degree = std::max(degree, own);
    }
    return degree;
  }

private:
  bool grows(const Expr &extent) const {
    return extent.evaluate({}, large) > extent.evaluate({}, small);
  }

  bool spreads(const Expr &subscript, const Loops &loops) const {
    for (const Expr &highest : upperLimits(subscript, loops))
      for (const Expr &negatedLowest : upperLimits(-subscript, loops))
        if (!grows(highest + negatedLowest))
          return false;
    return true;
  }

  const Scop &scop;
  std::vector<int64_t> small, large;
};

/// The iterations of the input.
struct InputCount {
  void add(const Node &node, Condition condition) {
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
      innermost += countIterations(loops, condition, values, samples);
    else if (numStatements > 0)
      between =
          std::max(between, countIterations(loops, condition, values, samples));
    if (node.isLoop())
      loops.pop_back();
  }

  const std::vector<int64_t> &values;
  double samples;
  Loops loops;
  /// Of innermost loops, and the most runs of any statement between loops.
  double innermost = 0, between = 0;
};

} // namespace

static bool hasSymbolicExtent(const Expansion &array) {
  return std::any_of(
      array.dimensions.begin(), array.dimensions.end(),
      [](const auto &dimension) { return !dimension.size.isConstant(); });
}

bool poly::outgrowsData(const Expansion &array, const Scop &scop,
                        const Parameters &parameters) {
  if (!hasSymbolicExtent(array))
    return false;
  Degrees degrees(scop, parameters);
  return degrees.of(array) > degrees.ofData(scop.root, scop.enclosing);
}

double poly::countScratchBytes(const std::vector<Expansion> &arrays,
                               const Scop &scop) {
  double bytes = 0;
  for (const Expansion &array : arrays)
    bytes += countScratchBytes(array, scop);
  return bytes;
}

bool poly::isAffordable(const std::vector<Expansion> &arrays, const Scop &scop,
                        const Parameters &parameters,
                        const PerfectionOptions &options) {
  return countScratchBytes(arrays, scop) <= double(options.maxScratchBytes) &&
         std::none_of(arrays.begin(), arrays.end(), [&](const auto &array) {
           return outgrowsData(array, scop, parameters);
         });
}

void poly::checkScratchLimit(const std::vector<Expansion> &arrays,
                             const Scop &scop,
                             const PerfectionOptions &options) {
  if (double bytes = countScratchBytes(arrays, scop);
      bytes > double(options.maxScratchBytes))
    throw Refusal("the schedule needs " + formatCount(bytes) +
                  " bytes of scratch, and max-scratch-bytes is " +
                  std::to_string(options.maxScratchBytes));
}

/// How many times the iterations of `scop` the nests with these `hulls` run, if
/// each symbol is `size`.
static double measureGrowth(const Scop &scop, const std::vector<Loops> &hulls,
                            const Parameters &parameters, int64_t size) {
  std::vector<int64_t> values = parameters.evaluate(nominalInputs(scop, size));
  auto measure = [&](double samples) {
    InputCount input{values, samples, scop.enclosing};
    input.add(scop.root, scop.context);
    double trips = 0;
    for (const Loops &hull : hulls)
      trips += countIterations(hull, scop.context, values, samples);
    return trips / std::max({input.innermost, input.between, 1.0});
  };
  double growth = measure(kRoughSamples);
  return growth * kErrorOfRoughCount > kToleratedGrowth ? measure(kFineSamples)
                                                        : growth;
}

static std::string formatFactor(double factor) {
  auto tenths = std::llround(std::min(factor, 10.0) * 10);
  return tenths >= 100
             ? formatCount(factor)
             : std::to_string(tenths / 10) + "." + std::to_string(tenths % 10);
}

static std::optional<std::string>
explainIdleIterations(const Scop &scop, const std::vector<Loops> &hulls,
                      const Parameters &parameters,
                      const PerfectionOptions &options) {
  bool isSymbolic = scop.numParameters > 0;
  double nominal = measureGrowth(scop, hulls, parameters, kNominalSize);
  double large =
      isSymbolic ? measureGrowth(scop, hulls, parameters, kLargeSize) : nominal;
  bool isForTiling = options.bounds == Bounds::Normalized;
  if (std::max(nominal, large) <= (isForTiling
                                       ? kToleratedGrowthOfBox
                                       : kToleratedGrowth * kErrorOfFineCount))
    return std::nullopt;

  auto times = [&](double growth, int64_t size) {
    return formatFactor(growth) + " times the input's iterations" +
           (isSymbolic ? " if each symbol is " + std::to_string(size) : "");
  };
  bool growsInDegree = large > std::sqrt(kLargeSize / kNominalSize) * nominal;
  std::string text = growsInDegree ? "the iterations grow in degree: " : "";
  text += "the perfect form runs " + (large > nominal * kErrorOfFineCount
                                          ? times(large, kLargeSize)
                                          : times(nominal, kNominalSize));
  if (isForTiling)
    return text + "; tile-sizes makes no tile that is wholly idle";
  return options.memoryHazards ? text
                               : text + "; flatten runs no idle iteration";
}

std::optional<std::string>
poly::explainScratch(const Scratch &array, const Scop &scop,
                     const Parameters &parameters,
                     const PerfectionOptions &options) {
  if (array.bytesRefused)
    return "scratch of " + formatCount(*array.bytesRefused) +
           " bytes would exceed max-scratch-bytes=" +
           std::to_string(options.maxScratchBytes) +
           ", so the iterations of outer loops share it";
  if (!outgrowsData(array, scop, parameters))
    return std::nullopt;
  Degrees degrees(scop, parameters);
  return "scratch memory outgrows the data: its size has degree " +
         std::to_string(degrees.of(array)) +
         " in the symbols, and the largest buffer's has degree " +
         std::to_string(degrees.ofData(scop.root, scop.enclosing));
}

std::vector<std::string> poly::findWaste(const Scop &scop,
                                         const std::vector<PerfectNest> &nests,
                                         const std::vector<Expansion> &arrays,
                                         const Parameters &parameters,
                                         const PerfectionOptions &options) {
  std::vector<std::string> warnings;
  auto warn = [&](std::optional<std::string> text) {
    if (text &&
        std::find(warnings.begin(), warnings.end(), *text) == warnings.end())
      warnings.push_back(std::move(*text));
  };
  try {
    for (const Expansion &array : arrays)
      warn(explainScratch({array}, scop, parameters, options));
    std::vector<Loops> hulls;
    for (const PerfectNest &perfect : nests) {
      for (const Scratch &array : perfect.scratch)
        warn(explainScratch(array, scop, parameters, options));
      if (!perfect.entry.isNever() && !perfect.body.empty())
        hulls.push_back(perfect.loops);
    }
    // A flat loop skips the idle iterations.
    if (!options.flatten)
      warn(explainIdleIterations(scop, hulls, parameters, options));
  } catch (const Overflow &) {
    // No such nest could run at the sizes that are compared.
    return warnings;
  }
  return warnings;
}
