#include "Report/Counts.h"

#include "llvm/ADT/STLExtras.h"

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Condition;
using poly::Expr;

/// About how many expressions one count may evaluate.
static constexpr int64_t kMaxEvaluations = 200'000;

namespace {

struct GiveUp {};

/// Runs the loops. Where a counter is only compared with outer ones, its range
/// falls into a few stretches of like iterations, and one of each is run. So a
/// rectangular nest costs the same at any size.
class Counter {
public:
  Counter(const poly::PerfectNest &perfect, const Condition &context,
          const std::vector<int64_t> &parameters)
      : loops(perfect.loops), parameters(parameters),
        reached(context & perfect.entry), counters(loops.size()),
        levels(loops.size()) {
    for (const poly::Block &block : perfect.blocks)
      if (llvm::any_of(block.statements,
                       std::mem_fn(&poly::BandStatement::runsOnce)))
        busy.push_back(block.required);
    if (llvm::any_of(busy, std::mem_fn(&Condition::isAlways)))
      busy = {Condition()};
    addTests(reached);
    for (const Condition &condition : busy)
      addTests(condition);
    for (const poly::Loop &loop : loops)
      for (const Expr &bound : llvm::concat<const Expr>(loop.lower, loop.upper))
        bound.forEachVariable([&](const Expr::Term &term) { pin(term); });
  }

  Counts count(unsigned level = 0) {
    if (level == loops.size())
      return countPoint();
    const poly::Loop &loop = loops[level];
    if (loop.lower.empty() || loop.upper.empty())
      throw GiveUp();
    int64_t first = INT64_MIN, end = INT64_MAX;
    for (const Expr &lower : loop.lower)
      first = std::max(first, evaluate(lower));
    for (const Expr &upper : loop.upper)
      end = std::min(end, evaluate(upper));
    if (first >= end)
      return {};
    int64_t trips = (Expr(end) - first - 1).constant() / loop.step + 1;
    std::vector<int64_t> cuts = findCuts(level, first, trips);

    Counts total;
    for (int64_t trip = 0, next = 0; trip < trips; trip = next) {
      next = levels[level].isPinned ? trip + 1 : *llvm::upper_bound(cuts, trip);
      counters[level] = first + trip * loop.step;
      Counts one = count(level + 1);
      total.iterations =
          (Expr(one.iterations) * (next - trip) + total.iterations).constant();
      total.idle += one.idle * (next - trip);
    }
    return total;
  }

private:
  struct Level {
    /// Each value of the counter must be run.
    bool isPinned = false;
    /// The tests whose innermost counter this is.
    std::vector<const Expr *> tests;
  };

  void pin(const Expr::Term &variable) {
    if (variable.kind == Expr::Kind::Loop)
      levels[variable.number].isPinned = true;
  }

  void addTests(const Condition &condition) {
    for (const poly::Clause &clause : condition.clauses())
      for (const poly::Constraint &constraint : clause.constraints) {
        ++numTests;
        unsigned depth = constraint.expr.depth();
        for (const Expr::Term &term : constraint.expr.terms())
          if (term.kind == Expr::Kind::Loop && term.number + 1 == depth)
            levels[term.number].tests.push_back(&constraint.expr);
          else
            Expr(term).forEachVariable([&](const auto &used) { pin(used); });
      }
  }

  /// The trips, in order and up to `trips`, at which a test can change.
  std::vector<int64_t> findCuts(unsigned level, int64_t first, int64_t trips) {
    std::vector<int64_t> cuts = {trips};
    if (levels[level].isPinned || trips == 1)
      return cuts;
    for (const Expr *test : levels[level].tests) {
      counters[level] = first;
      int64_t start = evaluate(*test);
      counters[level] += loops[level].step;
      int64_t root = -start / (Expr(evaluate(*test)) - start).constant();
      if (root < trips)
        cuts.insert(cuts.end(), {root, root + 1});
    }
    llvm::sort(cuts);
    return cuts;
  }

  Counts countPoint() {
    spend(numTests + 1);
    auto holds = [&](const Condition &condition) {
      return condition.holdsAt(counters, parameters);
    };
    return holds(reached) ? Counts{1, llvm::none_of(busy, holds)} : Counts();
  }

  int64_t evaluate(const Expr &expr) {
    spend(1);
    return expr.evaluate(counters, parameters);
  }

  void spend(int64_t evaluations) {
    spent += evaluations;
    if (spent > kMaxEvaluations)
      throw GiveUp();
  }

  const poly::Loops &loops;
  const std::vector<int64_t> &parameters;
  Condition reached;
  /// An iteration is idle unless one of them holds.
  std::vector<Condition> busy;
  std::vector<int64_t> counters;
  std::vector<Level> levels;
  int64_t numTests = 0, spent = 0;
};

} // namespace

std::optional<Counts>
report::countIterations(const poly::PerfectNest &perfect,
                        const Condition &context,
                        const std::vector<int64_t> &parameters) {
  try {
    return Counter(perfect, context, parameters).count();
  } catch (const GiveUp &) {
    return std::nullopt;
  } catch (const poly::Overflow &) {
    return std::nullopt;
  }
}
