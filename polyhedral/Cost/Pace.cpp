#include "polyhedral/Cost/Pace.h"

#include "polyhedral/Cost/CacheMisses.h"

#include <map>
#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

/// A processor starts a division in every third cycle of the one before, and
/// one of vectors does two elements in that time.
static constexpr double kOverlapOfDivisions = 3, kLanesOfDivisions = 2;
/// The operations among which a processor picks. Rows shorter than that
/// overlap.
static constexpr double kWindowOperations = 200;
/// A compiler keeps a loop scalar if a value comes back within so many cells.
static constexpr unsigned kVectorReach = 32;
/// A guard that varies along a row is a branch, which splits the body.
static constexpr double kCyclesPerBranch = 0.5;

Pace poly::findPaceOfPorts(const Pipeline &pipeline, const BodyTiming &timing,
                           const Scop &scop, const Machine &machine) {
  if (machine.ports == 0)
    return {};
  std::map<unsigned, unsigned> counts;
  std::set<std::tuple<unsigned, bool, std::vector<Expr>, std::string>> seen;
  for (const BodyAccess &own : timing.accesses) {
    const Access &access = own.access;
    auto subscripts = getSubscripts(own, pipeline);
    // Under one guard, two loads of a cell are one.
    if (!isLocalScalar(access, scop))
      counts[*access.storage] +=
          !subscripts ||
          seen.emplace(*access.storage, access.writes, *subscripts,
                       pipeline.body[own.part].guard.str())
              .second;
  }
  Pace pace;
  for (auto [storage, count] : counts)
    pace.raise({std::ceil(count / double(machine.ports)),
                {Bottleneck::Kind::Ports, storage}});
  return pace;
}

namespace {

class PaceFinder {
public:
  PaceFinder(const Pipeline &pipeline, const BodyTiming &timing,
             const Machine &machine, Dependences &dependences)
      : pipeline(pipeline), timing(timing), machine(machine),
        dependences(dependences), scop(dependences.getScop()),
        isCpu(machine.kind == Machine::Kind::Cpu), edges(timing.registers),
        storages(edges.size()) {}

  Pace run(double rowLength, const std::vector<int64_t> *values) {
    Pace pace{machine.cyclesToStart(timing.operations)};
    if (!isCpu)
      pace.cycles = std::max(std::ceil(pace.cycles), 1.0);
    pace.raise(findPaceOfPorts(pipeline, timing, scop, machine));
    bool isCarried = !pipeline.isStraight() &&
                     addMemoryEdges(isCpu ? 1 : unsigned(pace.cycles), values);
    Pace recurrence = pipeline.isStraight() ? Pace() : findRecMII();
    if (isCpu) {
      double lanes = isCarried || !edges.empty() || pipeline.isStraight()
                         ? 1
                         : countLanes();
      pace.cycles = std::max(pace.cycles / lanes,
                             timing.longOperations / kOverlapOfDivisions /
                                 std::min(lanes, kLanesOfDivisions));
      pace.cycles += kCyclesPerBranch * countBranches();
      recurrence.cycles *=
          std::min(1.0, rowLength * timing.operations / kWindowOperations);
    }
    pace.raise(recurrence);
    return pace;
  }

private:
  using BackEdge = OperationGraph::BackEdge;

  /// Returns whether a load takes what a recent iteration has stored.
  bool addMemoryEdges(unsigned ii, const std::vector<int64_t> *values) {
    unsigned reach = isCpu ? kVectorReach : timing.graph.findDepth() + 1;
    auto cyclesNeeded = [&](unsigned source, unsigned sink) {
      const BodyAccess &load = timing.accesses[sink];
      const Access &store = timing.accesses[source].access;
      return store.writes && load.access.reads &&
                     store.storage == load.access.storage && !load.isForwarded
                 ? reach
                 : 0;
    };
    std::vector<MemoryRecurrence> found = findMemoryRecurrences(
        pipeline, timing.accesses, {cyclesNeeded, ii, values}, dependences);
    for (const MemoryRecurrence &one : found) {
      auto stored = getSubscripts(timing.accesses[one.source], pipeline);
      auto loaded = getSubscripts(timing.accesses[one.sink], pipeline);
      // A static schedule must allow for the worst iteration. A processor waits
      // only where it has to.
      if (isCpu && stored && loaded &&
          !std::equal(stored->begin(), stored->end(), loaded->begin(),
                      loaded->end(), std::mem_fn(&Expr::hasTermsOf)))
        continue;
      unsigned store = timing.vertices[one.source],
               load = timing.vertices[one.sink];
      bool isInRegister = one.distance == 1 && stored && stored == loaded;
      edges.push_back({store, load,
                       isInRegister ? -int(timing.graph.getDelay(store))
                                    : int(timing.graph.getDelay(load)),
                       one.distance});
      storages.push_back(timing.accesses[one.sink].access.storage);
    }
    return !found.empty();
  }

  Pace findRecMII() const {
    if (edges.empty())
      return {};
    unsigned least = 1, most = (timing.graph.findDepth() + 1) * 2;
    while (least < most)
      if (unsigned middle = (least + most) / 2;
          timing.graph.admits(middle, edges))
        most = middle;
      else
        least = middle + 1;
    size_t worst = 0;
    while (worst < edges.size() &&
           timing.graph.admits(least - 1, {edges[worst]}))
      ++worst;
    return {double(least),
            {Bottleneck::Kind::Recurrence, storages[worst % edges.size()]}};
  }

  unsigned countBranches() const {
    unsigned count = 0;
    for (size_t k = 0; k < pipeline.body.size(); ++k)
      count +=
          pipeline.body[k].guard.depth() == pipeline.loops.size() &&
          (k == 0 || !(pipeline.body[k].guard == pipeline.body[k - 1].guard));
    return count;
  }

  /// A loop is vectorized if it has no branch, and each access stays in its
  /// place or moves along a row.
  double countLanes() const {
    unsigned widest = 1;
    for (const BodyAccess &own : timing.accesses) {
      if (isLocalScalar(own.access, scop))
        continue;
      const Storage &storage = scop.storages[*own.access.storage];
      auto subscripts = getSubscripts(own, pipeline);
      std::optional<int64_t> stride =
          subscripts ? findStride(*subscripts, storage, pipeline.loops)
                     : std::nullopt;
      if (!stride || std::abs(*stride) > 1 ||
          (*stride == 0 && own.access.writes))
        return 1;
      widest = std::max(widest, storage.bytes);
    }
    return countBranches() > 0
               ? 1
               : std::max(1.0, double(machine.vectorBytes) / widest);
  }

  const Pipeline &pipeline;
  const BodyTiming &timing;
  const Machine &machine;
  Dependences &dependences;
  const Scop &scop;
  bool isCpu;
  std::vector<BackEdge> edges;
  /// For each edge, the array that it goes through.
  std::vector<std::optional<unsigned>> storages;
};

} // namespace

Pace poly::findPace(const Pipeline &pipeline, const BodyTiming &timing,
                    const Machine &machine, double rowLength,
                    const std::vector<int64_t> *values,
                    Dependences &dependences) {
  return PaceFinder(pipeline, timing, machine, dependences)
      .run(rowLength, values);
}
