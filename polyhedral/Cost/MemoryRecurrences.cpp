#include "polyhedral/Cost/MemoryRecurrences.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Cost/Machine.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// No pipeline is this deep, so longer distances need not be told apart.
static constexpr int64_t kFarAway = 1 << 12;

namespace {

class RecurrenceFinder {
public:
  RecurrenceFinder(const Pipeline &pipeline, const BodyTiming &timing,
                   const RecurrenceQuery &query, Dependences &dependences)
      : pipeline(pipeline), timing(timing), query(query),
        dependences(dependences), depth(pipeline.loops.size()) {}

  std::vector<MemoryRecurrence> run() {
    unsigned size = timing.accesses.size();
    for (bool isWithinRow : {true, false}) {
      interval = query.interval;
      // The last first, since they make most of the others needless.
      for (unsigned source = size; source-- > 0;)
        for (unsigned sink = 0; sink < size; ++sink)
          test(source, sink, isWithinRow);
    }
    return std::move(found);
  }

private:
  /// A scheduler may place operations as early as it can, or as late. Two runs
  /// of one store keep their order.
  unsigned cyclesNeeded(unsigned source, unsigned sink) const {
    const auto &from = timing.accesses[source], &to = timing.accesses[sink];
    if (source == sink || (!from.access.writes && !to.access.writes) ||
        (query.values && from.access.storage != to.access.storage))
      return 0;
    int gap = std::max(int(from.depth) - int(to.depth),
                       int(to.height) - int(from.height));
    if (from.access.writes)
      gap += 1 + int(query.storeSlack);
    return Machine::latency(std::max(gap, 0));
  }

  bool isForwardable(unsigned source, unsigned sink) const {
    const auto &from = timing.accesses[source], &to = timing.accesses[sink];
    if (!from.access.writes || to.access.writes ||
        from.access.storage != to.access.storage ||
        from.access.subscripts.size() != to.access.subscripts.size())
      return false;
    // A register holds a cell that moves only if every iteration stores it.
    const Pipeline::Part &store = pipeline.body[from.part];
    for (const std::optional<Expr> &subscript : from.access.subscripts)
      if (subscript && store.guard.depth() == depth &&
          subscript->substitute(store.statement.counters).usesLoop(depth - 1))
        return false;
    std::vector<Expr> next = loopCounters(depth);
    next.back() = next.back() + pipeline.loops.back().step;
    for (size_t k = 0; k < from.access.subscripts.size(); ++k) {
      const std::optional<Expr> &stored = from.access.subscripts[k];
      const std::optional<Expr> &loaded = to.access.subscripts[k];
      if (!stored || !loaded ||
          stored->substitute(pipeline.body[from.part].statement.counters) !=
              loaded->substitute(pipeline.body[to.part].statement.counters)
                  .substitute(next))
        return false;
    }
    return true;
  }

  void test(unsigned source, unsigned sink, bool isWithinRow) {
    unsigned cycles = cyclesNeeded(source, sink);
    if (cycles <= interval)
      return;
    unsigned most = (cycles - 1) / interval;
    if (!meetWithin(source, sink, isWithinRow, most))
      return;
    unsigned least = 1;
    while (least < most)
      if (unsigned middle = least == 1 ? 1 : (least + most) / 2;
          meetWithin(source, sink, isWithinRow, middle))
        most = middle;
      else
        least = middle + 1;
    found.push_back({source, sink, least, cycles, isWithinRow,
                     query.forwards && isWithinRow && least == 1 &&
                         isForwardable(source, sink)});
    if (query.wantsWorstOnly && !found.back().isForwarded)
      interval = found.back().leastInterval();
  }

  bool meetWithin(unsigned source, unsigned sink, bool isWithinRow,
                  unsigned distance) {
    if (sites.empty())
      prepare();
    const auto &from = timing.accesses[source], &to = timing.accesses[sink];
    unsigned end = isWithinRow ? depth : depth - 1;
    for (unsigned level = isWithinRow ? depth - 1 : pipeline.numOuter;
         level < end; ++level)
      if (dependences.mayTouchSameCell(
              sites[from.part], from.access, sites[to.part], to.access, level,
              known & below(Expr::loop(level), Dependences::second(level)) &
                  atMost(distances[level], distance)))
        return true;
    return false;
  }

  /// The fewest iterations that `loop` has whenever it is entered.
  int64_t leastTrips(const Loop &loop) const {
    int64_t least = kFarAway;
    for (const Expr &lower : loop.lower)
      for (const Expr &upper : loop.upper) {
        Expr trips = (upper - lower).ceilDiv(loop.step);
        // An invariant loop runs wherever the two ends of a pair do.
        int64_t own = trips.depth() <= pipeline.numOuter;
        for (const Expr &limit : upperLimits(-trips, pipeline.loops))
          if (limit.isConstant())
            own = std::max(own, (-limit).constant());
          else if (query.values)
            own = std::max(own, (-limit).evaluate({}, *query.values));
        least = std::min(least, own);
      }
    return least;
  }

  /// Two instances that part at a loop are as far apart as the iterations that
  /// each inner loop has left after the first, the whole ones between them, and
  /// those that each inner loop runs before the second.
  void prepare() {
    for (const Pipeline::Part &part : pipeline.body)
      sites.emplace_back(part.statement, pipeline.loops, depth);
    known = pipeline.entry;
    for (size_t k = 0; query.values && k < query.values->size(); ++k)
      if (isUsed(k))
        known.add(equal(Expr::parameter(k), (*query.values)[k]));

    distances.resize(depth);
    std::vector<int64_t> weights(depth, 1);
    for (unsigned level = depth; --level > pipeline.numOuter;)
      weights[level - 1] = std::min(
          kFarAway, weights[level] * leastTrips(pipeline.loops[level]));
    for (unsigned level = pipeline.numOuter; level < depth; ++level) {
      std::vector<Expr> second = loopCounters(level);
      for (unsigned inner = level; inner < depth; ++inner)
        second.push_back(Dependences::second(inner));
      Expr between = second[level] - Expr::loop(level);
      Expr sum =
          (between.floorDiv(pipeline.loops[level].step) - 1) * weights[level];
      for (unsigned inner = level + 1; inner < depth; ++inner) {
        const Loop &loop = pipeline.loops[inner];
        Expr after = loop.upper.front() - 1 - Expr::loop(inner);
        Expr before =
            (Expr::loop(inner) - loop.lower.front()).substitute(second);
        if (loop.upper.size() == 1)
          sum = sum + after.floorDiv(loop.step) * weights[inner];
        if (loop.lower.size() == 1)
          sum = sum + before.floorDiv(loop.step) * weights[inner];
      }
      distances[level] = sum + 1;
    }
  }

  /// Only sizes are fixed. An offset in a subscript may have any value.
  bool isUsed(size_t parameter) const {
    bool isFound = false;
    for (const Loop &loop : pipeline.loops)
      for (const auto *bounds : {&loop.lower, &loop.upper})
        for (const Expr &bound : *bounds)
          bound.forEachVariable([&](const Expr::Term &term) {
            isFound |= term.kind == Expr::Kind::Parameter &&
                       size_t(term.number) == parameter;
          });
    return isFound;
  }

  const Pipeline &pipeline;
  const BodyTiming &timing;
  const RecurrenceQuery &query;
  Dependences &dependences;
  unsigned depth, interval = 1;
  std::vector<Site> sites;
  Condition known;
  /// For each loop, a lower bound on the distance of instances that part there.
  std::vector<Expr> distances;
  std::vector<MemoryRecurrence> found;
};

} // namespace

std::vector<MemoryRecurrence>
poly::findMemoryRecurrences(const Pipeline &pipeline, const BodyTiming &timing,
                            const RecurrenceQuery &query,
                            Dependences &dependences) {
  return RecurrenceFinder(pipeline, timing, query, dependences).run();
}

Padding poly::choosePadding(const std::vector<MemoryRecurrence> &recurrences,
                            unsigned interval, double rowLength) {
  auto divideUp = [](unsigned a, unsigned b) { return (a + b - 1) / b; };
  unsigned least = 1, most = 1;
  for (const MemoryRecurrence &recurrence : recurrences) {
    unsigned factor = divideUp(recurrence.leastInterval(), interval);
    most = std::max(most, factor);
    least = std::max(least, recurrence.isWithinRow ? factor : 1);
  }
  Padding best{most, 0};
  for (unsigned factor = most; factor-- > least;) {
    Padding padding{factor, 0};
    for (const MemoryRecurrence &recurrence : recurrences) {
      unsigned needed = divideUp(recurrence.cycles, interval * factor);
      padding.perRow = std::max(padding.perRow,
                                needed - std::min(needed, recurrence.distance));
    }
    if (factor * (rowLength + padding.perRow) <
        best.factor * (rowLength + best.perRow))
      best = padding;
  }
  return best;
}
