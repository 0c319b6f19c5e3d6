#include "polyhedral/Cost/CacheMisses.h"

#include "polyhedral/Analysis/Ranges.h"

#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Conflicts leave about this part of a cache to the data that is used again.
static constexpr double kUsablePart = 0.75;
/// Boxes whose ends are this near, as those of a stencil, hold the same lines.
static constexpr Interval kHalo{-2, 2};
/// The rows of one array that a prefetcher follows at a time.
static constexpr double kMaxStreams = 16;
/// How far back a box looks for one that holds it.
static constexpr size_t kMaxBoxesCompared = 64;

static size_t findRowSubscript(size_t rank, const Storage &storage) {
  return std::min<size_t>(storage.rowSubscript.value_or(rank), rank - 1);
}

std::optional<int64_t> poly::findStride(const std::vector<Expr> &subscripts,
                                        const Storage &storage,
                                        const Loops &loops) {
  unsigned level = loops.size() - 1;
  std::vector<Expr> next = loopCounters(loops.size());
  next.back() = next.back() + loops.back().step;
  int64_t stride = 0;
  for (size_t k = 0; k < subscripts.size(); ++k) {
    if (!subscripts[k].usesLoop(level))
      continue;
    Expr move = subscripts[k].substitute(next) - subscripts[k];
    if (k != findRowSubscript(subscripts.size(), storage) || !move.isConstant())
      return std::nullopt;
    stride = move.constant();
  }
  return stride;
}

namespace {

class MissCounter {
public:
  MissCounter(const std::vector<Pipeline> &pipelines,
              const std::vector<BodyTiming> &timings, const Scop &scop,
              const std::vector<int64_t> &values)
      : pipelines(pipelines), scop(scop),
        ranges([&values](unsigned k) { return Interval{values[k], values[k]}; },
               64) {
    for (size_t k = 0; k < pipelines.size(); ++k)
      runs.push_back(measure(pipelines[k], timings[k]));
  }

  double countCyclesPerTrip(size_t k, const Machine::Cache &cache) {
    unsigned level = 0, depth = pipelines[k].loops.size();
    while (level + 1 < depth &&
           countSharedLines(k, level + 1, cache) * double(cache.lineBytes) >
               kUsablePart * double(cache.bytes))
      ++level;
    double cycles = 0;
    // What an earlier pipeline has brought in during the same run is no miss.
    forEachNewBox(findFirstSharer(k, level + 1), k + 1, level,
                  [&](size_t owner, size_t access) {
                    if (owner == k)
                      cycles +=
                          countLines(runs[k][level].boxes[access], cache) *
                          (double(cache.missCycles) +
                           double(cache.burstCycles) /
                               measureBurst(k, access, cache));
                  });
    return cycles / runs[k][level].trips;
  }

private:
  /// The cells that one access touches.
  struct Box {
    unsigned storage;
    std::vector<Interval> sides;
    /// No more than this many of them, where the box is skewed or sparse.
    double cells;
    /// How far apart they are along a row.
    double stride;
  };

  /// A pipeline in one iteration of some outer loops.
  struct Run {
    std::vector<Box> boxes = {};
    double trips = 1;
  };

  static double lengthOf(const Interval &side) {
    return double(side.greatest - side.least + 1);
  }

  /// One run for each number of outer loops.
  std::vector<Run> measure(const Pipeline &pipeline, const BodyTiming &timing) {
    const Loops &loops = pipeline.loops;
    std::vector<double> trips;
    Loops middles;
    for (const Loop &loop : loops) {
      bool isKnown = !loop.lower.empty() && !loop.upper.empty();
      ranges.enter(isKnown ? loop : Loop{{0}, {1}});
      Interval own = ranges.ofTerms(Expr::loop(middles.size()));
      trips.push_back(std::ceil(lengthOf(own) / double(loop.step)));
      auto middle = int64_t((own.least + own.greatest) / 2);
      middles.push_back({{middle}, {Expr(middle) + 1}});
      ranges.leave();
      ranges.enter(middles.back());
    }
    std::vector<std::pair<unsigned, std::vector<Expr>>> accesses;
    for (const BodyAccess &own : timing.accesses)
      if (auto subscripts = getSubscripts(own, pipeline);
          subscripts && !subscripts->empty())
        accesses.emplace_back(*own.access.storage, std::move(*subscripts));

    std::vector<Run> all(loops.size() + 1);
    for (size_t level = all.size(); level-- > 0;) {
      while (ranges.getLoops().size() > level)
        ranges.leave();
      for (size_t inner = level; inner < loops.size(); ++inner) {
        bool isKnown =
            !loops[inner].lower.empty() && !loops[inner].upper.empty();
        ranges.enter(isKnown ? loops[inner] : middles[inner]);
        all[level].trips *= trips[inner];
      }
      for (const auto &[storage, subscripts] : accesses)
        all[level].boxes.push_back(
            makeBox(storage, subscripts, loops, level, all[level].trips));
    }
    while (!ranges.getLoops().empty())
      ranges.leave();
    return all;
  }

  Box makeBox(unsigned storage, const std::vector<Expr> &subscripts,
              const Loops &loops, size_t level, double trips) const {
    Box box{storage, {}, trips, 0};
    for (const Expr &subscript : subscripts)
      box.sides.push_back(ranges.ofTerms(subscript));
    std::swap(
        box.sides.back(),
        box.sides[findRowSubscript(subscripts.size(), scop.storages[storage])]);
    // A flat array has its rows in one subscript.
    double points = 1;
    for (const Expr::Term &term :
         subscripts[findRowSubscript(subscripts.size(), scop.storages[storage])]
             .terms())
      if (term.kind == Expr::Kind::Loop && size_t(term.number) >= level) {
        double stride = std::abs(double(term.coefficient)) *
                        double(loops[term.number].step);
        box.stride = box.stride == 0 ? stride : std::min(box.stride, stride);
        points *= lengthOf(ranges.ofTerms(Expr::loop(term.number))) /
                  double(loops[term.number].step);
      }
    box.cells = std::min(
        box.cells, countRows(box) *
                       (box.stride == 0 ? lengthOf(box.sides.back()) : points));
    return box;
  }

  static double countRows(const Box &box) {
    double rows = 1;
    for (size_t k = 0; k + 1 < box.sides.size(); ++k)
      rows *= lengthOf(box.sides[k]);
    return std::min(rows, box.cells);
  }

  double countLines(const Box &box, const Machine::Cache &cache) const {
    double perLine = std::max(1.0, double(cache.lineBytes) /
                                       scop.storages[box.storage].bytes),
           rows = countRows(box);
    double dense = rows * std::ceil(lengthOf(box.sides.back()) / perLine);
    return std::min(
        dense,
        std::max(rows, box.cells *
                           std::min(1.0, std::max(box.stride, 1.0) / perLine)));
  }

  static bool holds(const Box &a, const Box &b) {
    return a.storage == b.storage && 2 * a.cells >= b.cells &&
           std::equal(
               a.sides.begin(), a.sides.end(), b.sides.begin(), b.sides.end(),
               [](const Interval &outer, const Interval &inner) {
                 return (lengthOf(outer) > lengthOf(kHalo) ? outer + kHalo
                                                           : outer)
                     .contains(inner);
               });
  }

  /// The lines in a row that an access goes through, while it is in few enough
  /// rows for each to be a stream.
  double measureBurst(size_t k, size_t access,
                      const Machine::Cache &cache) const {
    for (const Run &run : runs[k])
      if (const Box &box = run.boxes[access]; countRows(box) <= kMaxStreams)
        return countLines(box, cache) / countRows(box);
    return 1;
  }

  /// The first pipeline that has the first `count` loops of pipeline `k`.
  size_t findFirstSharer(size_t k, unsigned count) const {
    while (k > 0 && pipelines[k].numShared >= count)
      --k;
    return k;
  }

  /// The lines that one iteration of the first `level` loops of pipeline `k`
  /// touches, in it and in its siblings.
  double countSharedLines(size_t k, unsigned level,
                          const Machine::Cache &cache) const {
    size_t end = k + 1;
    while (end < pipelines.size() && pipelines[end].numShared >= level)
      ++end;
    double lines = 0;
    forEachNewBox(findFirstSharer(k, level), end, level,
                  [&](size_t owner, size_t access) {
                    lines +=
                        countLines(runs[owner][level].boxes[access], cache);
                  });
    return lines;
  }

  /// Calls `visit` with each of the pipelines from `begin` to `end`, and each
  /// of its accesses whose box at `level` is in none before it.
  template <typename Visit>
  void forEachNewBox(size_t begin, size_t end, unsigned level,
                     Visit visit) const {
    std::vector<const Box *> seen;
    for (size_t k = begin; k < end; ++k)
      for (const Box &box : runs[k][level].boxes) {
        if (std::any_of(seen.end() - std::ptrdiff_t(std::min(
                                         seen.size(), kMaxBoxesCompared)),
                        seen.end(), [&](const Box *earlier) {
                          return holds(*earlier, box) ||
                                 isBeside(*earlier, box);
                        }))
          continue;
        seen.push_back(&box);
        visit(k, &box - runs[k][level].boxes.data());
      }
  }

  /// Whether the two are neighbours along one row, and so in the same lines.
  static bool isBeside(const Box &a, const Box &b) {
    return a.storage == b.storage && a.sides.size() == b.sides.size() &&
           std::equal(a.sides.begin(), a.sides.end() - 1, b.sides.begin()) &&
           (a.sides.back() + kHalo).contains(b.sides.back());
  }

  const std::vector<Pipeline> &pipelines;
  const Scop &scop;
  Ranges ranges;
  /// For each pipeline.
  std::vector<std::vector<Run>> runs;
};

} // namespace

std::vector<double> poly::findMissCycles(const std::vector<Pipeline> &pipelines,
                                         const std::vector<BodyTiming> &timings,
                                         const Scop &scop,
                                         const Machine &machine,
                                         const std::vector<int64_t> &values) {
  std::vector<double> cycles(pipelines.size());
  if (machine.caches.empty())
    return cycles;
  MissCounter counter(pipelines, timings, scop, values);
  for (size_t k = 0; k < pipelines.size(); ++k)
    for (const Machine::Cache &cache : machine.caches)
      cycles[k] += counter.countCyclesPerTrip(k, cache);
  return cycles;
}
