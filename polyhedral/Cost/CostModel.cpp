#include "polyhedral/Cost/CostModel.h"

#include "polyhedral/Cost/Estimate.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// The points of an iteration space that one count visits.
static constexpr double kSamplesPerCount = 256;
/// Padding adds a comparison and a branch to the body.
static constexpr unsigned kPaddingOperations = 2;
/// Carried values must then pass the idle iterations too.
static constexpr unsigned kBypassOperations = 12;
/// Forwarding adds a comparison, a branch around the load, and a select.
static constexpr unsigned kForwardingOperations = 3;
/// A body that a CGRA mapper is unlikely to map is made dearer.
static constexpr double kPenaltyOfUnmappable = 2;
/// A flattened loop compares, increments and selects each counter.
static constexpr unsigned kOperationsPerCounter = 4;

/// For a scheduler that orders memory. It may place operations as early as it
/// can, or as late.
static auto countCyclesNeeded(const BodyTiming &timing) {
  return [&timing, heights = timing.graph.findHeights()](unsigned source,
                                                         unsigned sink) {
    unsigned from = timing.vertices[source], to = timing.vertices[sink];
    int gap = std::max(int(timing.graph.getDepth(from)) -
                           int(timing.graph.getDepth(to)),
                       int(heights[to]) - int(heights[from]));
    gap += timing.accesses[source].access.writes;
    return Machine::latency(std::max(gap, 0));
  };
}

/// For a mapper that does not. The graph lacks the counters, and the branches
/// that all values pass. A store can be made to wait for a load.
static auto countIterationsNeeded(const BodyTiming &timing) {
  std::vector<std::vector<unsigned>> bySink(timing.vertices.size());
  return [&timing, bySink](unsigned source, unsigned sink) mutable {
    if (!timing.accesses[source].access.writes)
      return 0U;
    if (bySink[sink].empty())
      bySink[sink] = timing.graph.findSafeDistances(timing.vertices[sink]);
    return bySink[sink][timing.vertices[source]] + 1 +
           Machine::kBranchDelay * timing.branches;
  };
}

CostModel::CostModel(const Scop &input, const Request &request,
                     Dependences &dependences)
    : request(request), scop(dependences.getScop()), dependences(dependences),
      machine(request), inputs(nominalInputs(input)) {}

const std::vector<int64_t> &CostModel::getValues() {
  const Parameters &parameters = dependences.getProver().getParameters();
  if (values.size() != parameters.size())
    values = parameters.evaluate(inputs);
  return values;
}

double CostModel::count(const Loops &loops, const Condition &where) {
  return countIterations(loops, where & scop.context, getValues(),
                         kSamplesPerCount);
}

Cost CostModel::price(const Pipeline &pipeline, bool usesSelects, bool pads,
                      double cutoff) {
  auto countEntries = [&](unsigned level) {
    return count({pipeline.loops.begin(), pipeline.loops.begin() + level},
                 pipeline.entry & runs(pipeline.loops[level]));
  };
  Cost cost;
  cost.trips = count(pipeline.loops, pipeline.entry) * pipeline.share;
  cost.launches = countEntries(pipeline.numOuter) * pipeline.share;
  BodyTiming timing = timeBody(pipeline, scop, usesSelects);
  // Each further branch routes all live values through it.
  unsigned routing = pads && timing.branches > 1 ? timing.branches - 1 : 0;
  auto finish = [&](unsigned leastII) {
    cost.ii = std::max(
        leastII, machine.ii(timing.operations, timing.recurrence) + routing);
    cost.cycles = machine.cycles(cost.trips, cost.ii, cost.launches);
    if (pads && (cost.ii > Machine::kMaxMappedII ||
                 timing.branches > Machine::kMaxMappedBranches))
      cost.cycles *= kPenaltyOfUnmappable;
    return cost;
  };
  if (finish(1).cycles >= cutoff || cost.trips == 0)
    return cost;

  RecurrenceQuery query{countIterationsNeeded(timing), 1, &getValues(),
                        /*wantsWorstOnly=*/true, /*forwards=*/pads};
  if (!pads) {
    query.cyclesNeeded = countCyclesNeeded(timing);
    query.ii = cost.ii;
  }
  std::vector<MemoryRecurrence> recurrences;
  unsigned leastII = 1;
  for (const MemoryRecurrence &recurrence :
       findMemoryRecurrences(pipeline, timing.accesses, query, dependences)) {
    // A select and the register take the places of the load and the store, and
    // the branch around the first load is on the cycle. So are all others, once
    // they are lowered.
    unsigned cycle =
        timing.graph.findHeights()[timing.vertices[recurrence.sink]] +
        Machine::kBranchDelay + 1;
    if (recurrence.isForwarded &&
        machine.iiOfLowered(0,
                            cycle + Machine::kBranchDelay * timing.branches) <=
            Machine::kMaxMappedII) {
      timing.operations += kForwardingOperations * recurrence.distance;
      timing.recurrence = std::max(timing.recurrence, cycle);
    } else {
      recurrences.push_back(recurrence);
      leastII = std::max(leastII, recurrence.leastII());
    }
  }
  if (!pads || recurrences.empty())
    return finish(leastII);

  double rows = std::max(countEntries(pipeline.loops.size() - 1), 1.0);
  Padding padding = choosePadding(recurrences, cost.trips / rows);
  cost.trips = padding.countIterations(cost.trips, rows);
  timing.operations +=
      kPaddingOperations + (timing.recurrence > 0 ? kBypassOperations : 0);
  return finish(1);
}

Cost CostModel::ofInput() {
  Cost total;
  for (const Pipeline &pipeline : findPipelines(scop))
    total +=
        price(pipeline, /*usesSelects=*/false, /*pads=*/false, kUnaffordable);
  return total;
}

/// Appends the statements under `node` to `flat`, each under a guard of its own
/// unless it is in the only innermost loop. Returns the loops.
static unsigned appendFlattened(const Node &node, bool isOnlyLeaf,
                                Pipeline &flat) {
  bool isLeaf = std::all_of(
      node.children.begin(), node.children.end(),
      [](const Node &child) { return child.kind == Node::Kind::Statement; });
  unsigned numLoops = node.isLoop();
  for (const Node &child : node.children)
    if (child.kind != Node::Kind::Statement)
      numLoops += appendFlattened(child, isOnlyLeaf, flat);
    else if (isLeaf && isOnlyLeaf)
      flat.body.push_back({child.statement});
    else
      flat.body.push_back(
          {child.statement, equal(Expr::loop(0), int64_t(flat.body.size()))});
  return numLoops;
}

Cost CostModel::ofFlattened() {
  Cost cost = ofInput();
  std::vector<Pipeline> leaves = findPipelines(scop);
  Pipeline flat;
  flat.homes.assign(scop.storages.size(), Pipeline::Home::IterArgs);
  unsigned numLoops = appendFlattened(scop.root, leaves.size() == 1, flat);
  BodyTiming timing = timeBody(flat, scop, /*usesSelects=*/false);
  // The next iteration is found by an increment, a comparison and a select.
  unsigned stepping = 4;
  cost.ii = std::max(
      cost.ii, machine.ii(timing.operations + kOperationsPerCounter * numLoops,
                          std::max(timing.recurrence, stepping)));
  cost.launches = count(scop.enclosing);
  cost.cycles = machine.cycles(cost.trips, cost.ii, cost.launches);
  return cost;
}

Cost CostModel::of(const PerfectNest &perfect,
                   const std::vector<bool> &isExpanded, double cutoff) {
  // The CGRA pipeline turns guards into selects after the plan is emitted.
  return price(pipelineOf(perfect, scop, isExpanded),
               request.guardOp == GuardOp::Select || request.isForCgra(),
               request.removesHazards(), cutoff);
}

double CostModel::cyclesOf(const Expansion &expansion) {
  double elements = 1;
  for (const Expansion::Dimension &dimension : expansion.dimensions)
    elements *= double(dimension.size.evaluate({}, getValues()));
  return count(scop.enclosing) * machine.cycles(elements, 1, 1);
}

std::vector<bool> poly::markExpanded(const Scop &scop,
                                     const std::vector<Expansion> &arrays) {
  std::vector<bool> isExpanded(scop.storages.size());
  for (const Expansion &array : arrays)
    isExpanded[array.storage] = true;
  return isExpanded;
}

static std::optional<Cost>
estimateApart(const Scop &scop, Parameters parameters, const Request &request,
              const std::function<Cost(CostModel &)> &price) try {
  Dependences dependences(scop, parameters, request.maxOperations);
  CostModel model(scop, request, dependences);
  return price(model);
} catch (const Overflow &) {
  return std::nullopt;
}

std::optional<Cost> poly::estimateInput(const Scop &scop,
                                        const Request &request) {
  return estimateApart(scop, Parameters(scop.numParameters), request,
                       &CostModel::ofInput);
}

std::optional<Cost> poly::estimateFlattened(const Scop &scop,
                                            const Request &request) {
  return estimateApart(scop, Parameters(scop.numParameters), request,
                       &CostModel::ofFlattened);
}

std::optional<Cost> poly::estimateNests(const Scop &scop,
                                        const std::vector<PerfectNest> &nests,
                                        const std::vector<Expansion> &arrays,
                                        Parameters parameters,
                                        const Request &request) {
  return estimateApart(
      scop, std::move(parameters), request, [&](CostModel &model) {
        Cost total;
        for (const PerfectNest &perfect : nests)
          total += model.of(perfect, markExpanded(scop, arrays));
        for (const Expansion &array : arrays)
          total.cycles += model.cyclesOf(array);
        return total;
      });
}
