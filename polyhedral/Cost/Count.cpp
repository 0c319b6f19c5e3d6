#include "polyhedral/Cost/Count.h"

#include "polyhedral/Affine/Integers.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

Trips poly::evaluateTrips(const Loop &loop,
                          const std::vector<int64_t> &counters,
                          const std::vector<int64_t> &values,
                          const Loop &within) {
  int64_t first = INT64_MIN, end = INT64_MAX;
  auto stepsTo = [&](int64_t limit) {
    return limit > first ? (addProduct(limit, first, -1) - 1) / loop.step + 1
                         : 0;
  };
  for (const Expr &bound : loop.lower)
    first = std::max(first, bound.evaluate(counters, values));
  for (const Expr &bound : within.lower)
    first =
        addProduct(first, stepsTo(bound.evaluate(counters, values)), loop.step);
  for (const auto *bounds : {&loop.upper, &within.upper})
    for (const Expr &bound : *bounds)
      end = std::min(end, bound.evaluate(counters, values));
  return {first, stepsTo(end)};
}

namespace {

/// Runs the loops. Where a counter is only compared with outer ones, its range
/// falls into a few stretches of like iterations, and one of each is run. So a
/// rectangular nest costs the same at any size.
class ExactCounter {
public:
  ExactCounter(Condition reached, std::vector<Condition> busy,
               const std::vector<int64_t> &values, int64_t maxEvaluations)
      : reached(std::move(reached)), busy(std::move(busy)), values(values),
        budget(maxEvaluations) {}

  std::optional<Counts> run(const std::vector<Node> &roots) try {
    return countBody(read(roots));
  } catch (const GiveUp &) {
    return std::nullopt;
  } catch (const Overflow &) {
    return std::nullopt;
  }

private:
  struct GiveUp {};

  struct Level {
    const Loop &loop;
    /// Each value of the counter must be run.
    bool isPinned = false;
    /// The tests whose innermost counter this is.
    std::vector<const Expr *> tests = {};
    std::vector<Level> children = {};
  };

  std::vector<Level> read(const std::vector<Node> &nodes) {
    if (nodes.empty()) {
      addTests(reached);
      for (const Condition &condition : busy)
        addTests(condition);
    }
    std::vector<Level> levels;
    for (const Node &node : nodes) {
      for (const auto *bounds : {&node.loop.lower, &node.loop.upper})
        for (const Expr &bound : *bounds)
          pinCounters(bound);
      Level &level = levels.emplace_back(Level{node.loop});
      around.push_back(&level);
      level.children = read(node.children);
      around.pop_back();
    }
    return levels;
  }

  void pinCounters(const Expr &expr) {
    expr.forEachVariable([&](const Expr::Term &term) {
      if (term.kind == Expr::Kind::Loop)
        around[term.number]->isPinned = true;
    });
  }

  void addTests(const Condition &condition) {
    for (const Clause &clause : condition.clauses())
      for (const Constraint &constraint : clause.constraints) {
        ++numTests;
        unsigned depth = constraint.expr.depth();
        for (const Expr::Term &term : constraint.expr.terms())
          if (term.kind == Expr::Kind::Loop && term.number + 1 == depth)
            around[term.number]->tests.push_back(&constraint.expr);
          else
            pinCounters(Expr(term));
      }
  }

  static void add(Counts &total, const Counts &part, int64_t times = 1) {
    for (auto figure : {&Counts::iterations, &Counts::idle, &Counts::emptyRuns})
      total.*figure = addProduct(total.*figure, part.*figure, times);
  }

  Counts countBody(const std::vector<Level> &levels) {
    Counts total = levels.empty() ? countPoint() : Counts();
    for (const Level &level : levels)
      add(total, countLoop(level));
    return total;
  }

  Counts countLoop(const Level &level) {
    const Loop &loop = level.loop;
    if (loop.lower.empty() || loop.upper.empty())
      throw GiveUp();
    spend(loop.lower.size() + loop.upper.size());
    Trips trips = evaluateTrips(loop, counters, values);
    Counts total;
    total.emptyRuns = trips.count == 0 && !counters.empty();
    counters.emplace_back();
    std::vector<int64_t> cuts = findCuts(level, trips);
    for (int64_t trip = 0, next = 0; trip < trips.count; trip = next) {
      next = level.isPinned ? trip + 1
                            : *std::upper_bound(cuts.begin(), cuts.end(), trip);
      counters.back() = trips.first + trip * loop.step;
      add(total, countBody(level.children), next - trip);
    }
    counters.pop_back();
    return total;
  }

  /// The trips, in order and up to the last, at which a test can change.
  std::vector<int64_t> findCuts(const Level &level, Trips trips) {
    std::vector<int64_t> cuts = {trips.count};
    if (level.isPinned || trips.count <= 1)
      return cuts;
    for (const Expr *test : level.tests) {
      spend(2);
      counters.back() = trips.first;
      int64_t start = test->evaluate(counters, values);
      counters.back() += level.loop.step;
      int64_t root =
          -start / addProduct(test->evaluate(counters, values), start, -1);
      if (root < trips.count)
        cuts.insert(cuts.end(), {root, root + 1});
    }
    std::sort(cuts.begin(), cuts.end());
    return cuts;
  }

  Counts countPoint() {
    spend(numTests + 1);
    auto holds = [&](const Condition &condition) {
      return condition.holdsAt(counters, values);
    };
    return holds(reached)
               ? Counts{1, std::none_of(busy.begin(), busy.end(), holds)}
               : Counts();
  }

  void spend(size_t evaluations) {
    budget -= int64_t(evaluations);
    if (budget < 0)
      throw GiveUp();
  }

  Condition reached;
  /// An iteration is idle unless one of them holds.
  std::vector<Condition> busy;
  const std::vector<int64_t> &values;
  int64_t budget;
  size_t numTests = 0;
  std::vector<Level *> around;
  std::vector<int64_t> counters;
};

} // namespace

std::optional<Counts> poly::countExactly(const PerfectNest &perfect,
                                         const Condition &context,
                                         const std::vector<int64_t> &values,
                                         int64_t maxEvaluations) {
  std::vector<Condition> busy;
  for (const Block &block : perfect.blocks)
    if (std::any_of(block.statements.begin(), block.statements.end(),
                    [](const auto &one) { return one.runsOnce(); }))
      busy.push_back(block.required);
  if (std::any_of(busy.begin(), busy.end(), std::mem_fn(&Condition::isAlways)))
    busy = {Condition()};
  std::vector<Node> roots, *body = &roots;
  for (const Loop &loop : perfect.loops)
    body = &body->emplace_back(loop, std::vector<Node>()).children;
  return ExactCounter(context & perfect.entry, std::move(busy), values,
                      maxEvaluations)
      .run(roots);
}

std::optional<Counts> poly::countExactly(const Node &root,
                                         int64_t maxEvaluations) {
  return ExactCounter({}, {Condition()}, {}, maxEvaluations).run({root});
}
