#include "polyhedral/Cost/MemoryRecurrences.h"

#include "polyhedral/Analysis/ParametricBounds.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// No pipeline is this deep, so longer distances need not be told apart.
static constexpr int64_t kFarAway = 1 << 12;

bool poly::isShifted(const std::vector<Expr> &stored, std::vector<Expr> loaded,
                     const Loops &loops, unsigned distance) {
  std::vector<Expr> later = loopCounters(loops.size());
  later.back() = later.back() + Expr(loops.back().step) * distance;
  for (Expr &subscript : loaded)
    subscript = subscript.substitute(later);
  return distance <= kMaxForwardedDistance && stored == loaded;
}

namespace {

class RecurrenceFinder {
public:
  RecurrenceFinder(const Pipeline &pipeline,
                   const std::vector<BodyAccess> &accesses,
                   const RecurrenceQuery &query, Dependences &dependences)
      : pipeline(pipeline), accesses(accesses), query(query),
        dependences(dependences), depth(pipeline.loops.size()) {}

  std::vector<MemoryRecurrence> run() {
    unsigned size = accesses.size();
    for (bool isWithinRow : {true, false}) {
      ii = query.ii;
      // The last first, since they make most of the others needless.
      for (unsigned source = size; source-- > 0;)
        for (unsigned sink = 0; sink < size; ++sink)
          test(source, sink, isWithinRow);
    }
    return std::move(found);
  }

  /// From the first access to the second.
  std::optional<unsigned> findLeastDistance() {
    auto meet = [&](std::optional<unsigned> distance) {
      return meetWithin(0, 1, true, distance) ||
             meetWithin(0, 1, false, distance);
    };
    return meet(std::nullopt) ? std::optional(findLeast(kFarAway, meet))
                              : std::nullopt;
  }

private:
  /// The least distance within which two accesses `meet`, or else `most`.
  static unsigned findLeast(unsigned most,
                            const std::function<bool(unsigned)> &meet) {
    unsigned least = 1;
    while (least < most)
      if (unsigned middle = least == 1 ? 1 : (least + most) / 2; meet(middle))
        most = middle;
      else
        least = middle + 1;
    return least;
  }

  /// Two runs of one store keep their order.
  unsigned cyclesNeeded(unsigned source, unsigned sink) const {
    const Access &from = accesses[source].access, &to = accesses[sink].access;
    if (source == sink || (!from.writes && !to.writes) ||
        (query.values && from.storage != to.storage))
      return 0;
    return query.cyclesNeeded(source, sink);
  }

  bool isForwardable(const BodyAccess &from, const BodyAccess &to,
                     unsigned distance) const {
    auto stored = getSubscripts(from, pipeline),
         loaded = getSubscripts(to, pipeline);
    if (!from.access.writes || to.access.writes || !loaded ||
        from.access.storage != to.access.storage)
      return false;
    auto moves = [&](const Expr &expr) { return expr.usesLoop(depth - 1); };
    if (std::none_of(loaded->begin(), loaded->end(), moves))
      return stored == loaded || pipeline.body[to.part].guard.isAlways();
    // A register holds a cell that moves only if every iteration stores it.
    return stored && pipeline.body[from.part].guard.depth() != depth &&
           isShifted(*stored, *loaded, pipeline.loops, distance);
  }

  void test(unsigned source, unsigned sink, bool isWithinRow) {
    unsigned cycles = cyclesNeeded(source, sink);
    if (cycles <= ii)
      return;
    unsigned most = (cycles - 1) / ii;
    if (!meetWithin(source, sink, isWithinRow, most))
      return;
    unsigned least = findLeast(most, [&](unsigned distance) {
      return meetWithin(source, sink, isWithinRow, distance);
    });
    found.push_back(
        {source, sink, least, cycles, isWithinRow,
         query.forwards && isWithinRow &&
             isForwardable(accesses[source], accesses[sink], least)});
    if (query.wantsWorstOnly && !found.back().isForwarded)
      ii = found.back().leastII();
  }

  bool meetWithin(unsigned source, unsigned sink, bool isWithinRow,
                  std::optional<unsigned> distance) {
    if (instanceSets.empty())
      prepare();
    const auto &from = accesses[source], &to = accesses[sink];
    unsigned end = isWithinRow ? depth : depth - 1;
    for (unsigned level = isWithinRow ? depth - 1 : pipeline.numOuter;
         level < end; ++level)
      if (dependences.mayTouchSameCell(
              instanceSets[from.part], from.access, instanceSets[to.part],
              to.access, level,
              known & below(Expr::loop(level), Dependences::second(level)) &
                  (distance ? Condition(atMost(distances[level], *distance))
                            : Condition())))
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
      instanceSets.emplace_back(part.statement, pipeline.loops, depth);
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
  const std::vector<BodyAccess> &accesses;
  const RecurrenceQuery &query;
  Dependences &dependences;
  unsigned depth, ii = 1;
  std::vector<StatementInstances> instanceSets;
  Condition known;
  /// For each loop, a lower bound on the distance of instances that part there.
  std::vector<Expr> distances;
  std::vector<MemoryRecurrence> found;
};

} // namespace

std::vector<MemoryRecurrence> poly::findMemoryRecurrences(
    const Pipeline &pipeline, const std::vector<BodyAccess> &accesses,
    const RecurrenceQuery &query, Dependences &dependences) {
  return RecurrenceFinder(pipeline, accesses, query, dependences).run();
}

std::optional<unsigned> poly::findLeastDistance(const Pipeline &pipeline,
                                                const BodyAccess &source,
                                                const BodyAccess &sink,
                                                Dependences &dependences) {
  return RecurrenceFinder(pipeline, {source, sink}, {}, dependences)
      .findLeastDistance();
}

Padding poly::choosePadding(const std::vector<MemoryRecurrence> &recurrences,
                            double rowLength) {
  unsigned least = 1, most = 1;
  for (const MemoryRecurrence &recurrence : recurrences) {
    unsigned factor = recurrence.leastII();
    most = std::max(most, factor);
    least = std::max(least, recurrence.isWithinRow ? factor : 1);
  }
  Padding best{most, 0};
  for (unsigned factor = most; factor-- > least;) {
    Padding padding{factor, 0};
    for (const MemoryRecurrence &recurrence : recurrences)
      while (!padding.covers(recurrence))
        ++padding.perRow;
    if (padding.countIterations(rowLength) < best.countIterations(rowLength))
      best = padding;
  }
  return best;
}
