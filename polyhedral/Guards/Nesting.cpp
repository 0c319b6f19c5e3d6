#include "polyhedral/Guards/Nesting.h"

#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Guards/Samples.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The ways in which the bound routes idle points grow by 2 to this power.
static constexpr size_t kMaxIdleKinds = 4;
/// Counting the iterations on one path takes about this many operations of isl.
static constexpr uint64_t kOperationsPerCount = 256;
/// Of equally often evaluated bodies, this makes the shorter one win.
static constexpr double kCostOfText = 1e-3;

namespace {

/// The cheapest body that is right on the samples.
class Nester {
public:
  using Points = Samples::Points;
  using Body = std::vector<GuardNode>;

  /// With no `tests`, a test may be any set, and counts as one constraint.
  /// `path` leads to the body.
  Nester(const Samples &samples, const std::vector<Clause> *tests,
         GuardPricer *pricer, Condition path, const IslContext &isl)
      : samples(samples), size(samples.getBlocks().size()), hasAnyTest(!tests),
        pricer(pricer), isl(isl), paths{std::move(path)},
        sequences((size + 1) * (size + 1)), items(sequences.size()) {
    for (size_t k = 0; tests && k < tests->size(); ++k) {
      const Clause &test = (*tests)[k];
      Points holds = samples.select(test);
      literals.push_back({test, holds});
      literals.push_back({!test, ~holds});
    }
  }

  /// Infinite if the tests make no body.
  double findCost() { return solveSequence(0, size, samples.getAll()).cost; }

  Body build() { return buildSequence(0, size, samples.getAll()); }

private:
  struct Literal {
    Clause clause;
    Points holds;
  };

  /// Where a test sends the points that reach it.
  struct Routing {
    Points then, otherwise;
    const Clause *test = nullptr;

    size_t countConstraints() const {
      return test ? test->constraints.size() : 1;
    }
  };

  struct Solution {
    double cost = std::numeric_limits<double>::infinity();
    /// Where the first item of a sequence ends, or the first branch of an `if`.
    size_t cut = 0;
    Routing routing = {};
  };
  using Memo = std::vector<std::unordered_map<Points, Solution>>;

  Points findRequired(size_t begin, size_t end) const {
    Points all;
    for (size_t k = begin; k < end; ++k)
      all |= samples.getRequired(k);
    return all;
  }

  bool needsNoTest(size_t begin, size_t end, const Points &reached) const {
    return begin + 1 == end && (reached & ~samples.getAllowed(begin)).none();
  }

  /// Any routing that sends `first` one way and `second` the other. Idle points
  /// at which the same blocks are allowed go together. Leaving out some of them
  /// only lowers the bound.
  std::vector<Routing> routeFreely(size_t begin, size_t end,
                                   const Points &first, const Points &second,
                                   const Points &reached) const {
    std::vector<Routing> all = {{first, second}};
    Points idle = second.none() ? Points() : reached & ~first & ~second;
    for (size_t point = 0, numKinds = 0; idle.any() && numKinds < kMaxIdleKinds;
         ++point) {
      if (!idle[point])
        continue;
      Points alike = idle;
      for (size_t k = begin; k < end; ++k)
        alike &= samples.getAllowed(k)[point] ? samples.getAllowed(k)
                                              : ~samples.getAllowed(k);
      for (size_t k = 0, count = all.size(); k < count; ++k) {
        all.push_back({all[k].then | alike, all[k].otherwise});
        all[k].otherwise |= alike;
      }
      idle &= ~alike;
      ++numKinds;
    }
    return all;
  }

  /// The same by one of the tests. With no second branch, letting in less is
  /// never worse.
  std::vector<Routing> routeByTests(const Points &first, const Points &second,
                                    const Points &reached) const {
    auto beats = [&](const Routing &a, const Routing &b) {
      return a.countConstraints() <= b.countConstraints() &&
             (second.none() ? (a.then & ~b.then).none() : a.then == b.then);
    };
    std::vector<Routing> all;
    for (const Literal &literal : literals) {
      if ((first & ~literal.holds).any() || (second & literal.holds).any())
        continue;
      Routing own{reached & literal.holds, reached & ~literal.holds,
                  &literal.clause};
      if (std::any_of(all.begin(), all.end(),
                      [&](const Routing &other) { return beats(other, own); }))
        continue;
      all.erase(std::remove_if(
                    all.begin(), all.end(),
                    [&](const Routing &other) { return beats(own, other); }),
                all.end());
      all.push_back(own);
    }
    return all;
  }

  /// What one constraint costs at the end of the current path.
  double weigh(const Points &reached) {
    if (!pricer)
      return 1;
    auto [entry, isNew] = weights.try_emplace(reached);
    if (isNew) {
      isl.charge(kOperationsPerCount);
      entry->second = pricer->countReaching(paths.back()) + kCostOfText;
    }
    return entry->second;
  }

  double solveBranch(size_t begin, size_t end, const Routing &routing,
                     bool isThen) {
    if (pricer)
      paths.push_back(paths.back() & (isThen ? *routing.test : !*routing.test));
    double cost =
        solveSequence(begin, end, isThen ? routing.then : routing.otherwise)
            .cost;
    if (pricer)
      paths.pop_back();
    return cost;
  }

  /// One block, or one `if` around the blocks from `begin` to `end`.
  Solution solveItem(size_t begin, size_t end, const Points &reached) {
    if (needsNoTest(begin, end, reached))
      return {0};
    auto &known = items[begin * (size + 1) + end];
    if (auto entry = known.find(reached); entry != known.end())
      return entry->second;
    Solution best;
    for (size_t cut = end; cut > begin; --cut) {
      Points first = findRequired(begin, cut), second = findRequired(cut, end);
      if ((first & second).any())
        continue;
      isl.charge(1 + literals.size() / 16);
      for (const Routing &routing :
           hasAnyTest ? routeFreely(begin, end, first, second, reached)
                      : routeByTests(first, second, reached)) {
        if (routing.then == reached)
          continue;
        double cost = double(routing.countConstraints()) * weigh(reached);
        if (cost < best.cost)
          cost += solveBranch(begin, cut, routing, /*isThen=*/true);
        if (cost < best.cost)
          cost += solveBranch(cut, end, routing, /*isThen=*/false);
        if (cost < best.cost)
          best = {cost, cut, routing};
      }
    }
    return known[reached] = best;
  }

  Solution solveSequence(size_t begin, size_t end, const Points &reached) {
    if (begin == end)
      return {0};
    auto &known = sequences[begin * (size + 1) + end];
    if (auto entry = known.find(reached); entry != known.end())
      return entry->second;
    isl.charge(1);
    Solution best;
    for (size_t cut = begin + 1; cut <= end; ++cut) {
      double cost = solveItem(begin, cut, reached).cost;
      if (cost < best.cost)
        cost += solveSequence(cut, end, reached).cost;
      if (cost < best.cost)
        best = {cost, cut};
    }
    return known[reached] = best;
  }

  GuardNode buildItem(size_t begin, size_t end, const Points &reached) {
    if (needsNoTest(begin, end, reached))
      return {samples.getBlocks()[begin]};
    auto [cost, cut, routing] = solveItem(begin, end, reached);
    // Nested tests are evaluated less often than their conjunction.
    return (pricer ? makeIf : makeJoinedIf)(
        *routing.test, buildSequence(begin, cut, routing.then),
        buildSequence(cut, end, routing.otherwise));
  }

  Body buildSequence(size_t begin, size_t end, const Points &reached) {
    Body body;
    while (begin < end) {
      size_t cut = solveSequence(begin, end, reached).cut;
      body.push_back(buildItem(begin, cut, reached));
      begin = cut;
    }
    return body;
  }

  const Samples &samples;
  size_t size;
  bool hasAnyTest;
  GuardPricer *pricer;
  const IslContext &isl;
  std::vector<Literal> literals;
  /// The last one is the current path. They are kept only for the pricer.
  std::vector<Condition> paths;
  Memo sequences, items;
  std::unordered_map<Points, double> weights;
};

/// Searches a body in parts that are small enough.
class Renester {
public:
  using Body = std::vector<GuardNode>;

  Renester(const PerfectNest &perfect, const std::vector<Condition> &sources,
           GuardPricer *pricer, Prover &prover)
      : perfect(perfect), sources(sources), pricer(pricer), prover(prover) {}

  void improve(Body &body, const Condition &path) {
    for (size_t begin = 0; begin < body.size();) {
      Body part;
      size_t numBlocks = 0;
      for (size_t k = begin; k < body.size(); ++k) {
        numBlocks += listBlocks({body[k]}).size();
        if (numBlocks > kMaxSampledBlocks)
          break;
        part.push_back(body[k]);
      }
      if (part.empty()) {
        GuardNode &node = body[begin++];
        Clause test(node.test, false);
        improve(node.then, path & test);
        improve(node.otherwise, path & !test);
        continue;
      }
      Body best = search(part, path);
      auto place = body.begin() + std::ptrdiff_t(begin);
      body.insert(body.erase(place, place + std::ptrdiff_t(part.size())),
                  best.begin(), best.end());
      begin += best.size();
    }
  }

private:
  void addTest(const Clause &test) {
    auto isListed = [&](const Clause &clause) {
      return std::find(tests.begin(), tests.end(), clause) != tests.end();
    };
    if (!test.constraints.empty() && !isListed(test) && !isListed(!test))
      tests.push_back(test);
  }

  void addTests(const Body &body) {
    for (const GuardNode &node : body) {
      addTest({node.test, false});
      for (const Constraint &constraint : node.test)
        addTest(constraint);
      addTests(node.then);
      addTests(node.otherwise);
    }
  }

  void addTests(const Condition &guard) {
    addTests(underGuard(guard, {GuardNode{0}}));
  }

  double price(const Body &body, const Condition &path) const {
    double count = countConstraints(body);
    return pricer ? pricer->countExecutions(body, path) + count * kCostOfText
                  : count;
  }

  /// `part`, or a cheaper body for its blocks.
  Body search(const Body &part, const Condition &path) {
    if (countConstraints(part) < 2)
      return part;
    Samples samples(perfect, listBlocks(part), path, prover);
    samples.addCombinations();
    const std::vector<unsigned> &blocks = samples.getBlocks();
    tests.clear();
    addTests(part);
    for (unsigned block : blocks) {
      addTests(perfect.blocks[block].guard);
      if (!sources.empty())
        addTests(sources[block]);
    }
    for (double toBeat = price(part, path);;) {
      Nester nester(samples, &tests, pricer, path, prover.getIsl());
      if (nester.findCost() >= toBeat)
        return part;
      Body body = nester.build();
      bool isRight = true;
      forEachBlock(body, {}, [&](unsigned block, const Condition &guard) {
        isRight &= samples.verify(
            std::lower_bound(blocks.begin(), blocks.end(), block) -
                blocks.begin(),
            guard);
      });
      if (isRight)
        return price(body, path) < toBeat ? body : part;
    }
  }

  const PerfectNest &perfect;
  const std::vector<Condition> &sources;
  GuardPricer *pricer;
  Prover &prover;
  std::vector<Clause> tests;
};

} // namespace

void poly::renest(PerfectNest &perfect, const std::vector<Condition> &sources,
                  GuardPricer *pricer, Prover &prover) {
  Renester(perfect, sources, pricer, prover).improve(perfect.body, {});
}

/// Deleting blocks from a body leaves a body, so a few of them give a bound.
unsigned poly::boundTests(const PerfectNest &perfect, Prover &prover) {
  std::vector<unsigned> blocks = listBlocks(perfect.body);
  blocks.resize(std::min(blocks.size(), kMaxSampledBlocks));
  Samples samples(perfect, blocks, {}, prover);
  samples.addCombinations();
  return unsigned(
      Nester(samples, nullptr, nullptr, {}, prover.getIsl()).findCost());
}
