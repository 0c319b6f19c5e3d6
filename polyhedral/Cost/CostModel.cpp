#include "polyhedral/Cost/CostModel.h"

#include "polyhedral/Cost/CacheMisses.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Cost/Pace.h"

#include <climits>
#include <utility>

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
      machine(request.machine),
      inputs(nominalInputs(input, int64_t(machine.nominalSize))) {}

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

double CostModel::countEntries(const Pipeline &pipeline, unsigned level) {
  return count({pipeline.loops.begin(), pipeline.loops.begin() + level},
               pipeline.entry & runs(pipeline.loops[level]));
}

/// Of its body in one trip of `pipeline`. Only an HLS tool heeds the directive.
unsigned CostModel::countCopies(const Pipeline &pipeline) const {
  if (request.isForCgra() || machine.kind == Machine::Kind::Cpu ||
      pipeline.loops.empty())
    return 1;
  for (unsigned source : pipeline.loops.back().sources)
    if (auto factor = scop.unrollFactors.find(source);
        factor != scop.unrollFactors.end())
      return factor->second;
  return 1;
}

Cost CostModel::countTrips(const Pipeline &pipeline) {
  Cost cost;
  cost.trips = count(pipeline.loops, pipeline.entry) * pipeline.share /
               countCopies(pipeline);
  cost.launches = countEntries(pipeline, pipeline.numOuter) * pipeline.share;
  return cost;
}

Cost CostModel::priceOnOthers(const Pipeline &pipeline,
                              const BodyTiming &timing, double missCycles) {
  bool isHls = machine.kind == Machine::Kind::Hls;
  double depth = timing.graph.findDepth();
  Cost cost;
  if (pipeline.isStraight()) {
    double runs = 0;
    for (const Pipeline::Part &part : pipeline.body)
      runs = std::max(runs, count(pipeline.loops, pipeline.entry & part.guard));
    cost.cycles = runs * pipeline.share *
                  (missCycles + (isHls ? depth
                                       : findPace(pipeline, timing, machine, 1,
                                                  &getValues(), dependences)
                                             .cycles));
    return cost;
  }
  cost = countTrips(pipeline);
  if (cost.trips == 0)
    return cost;
  Pace pace = findPace(pipeline, timing, machine,
                       cost.trips / std::max(cost.launches, 1.0), &getValues(),
                       dependences);
  // The copies of a body that nothing slows down still share the ports.
  if (double copies = countCopies(pipeline); pace.cycles > 1)
    pace.cycles *= copies;
  else if (copies > 1 && machine.ports > 0)
    pace.cycles = std::ceil(copies / double(machine.ports));
  // A processor fetches ahead while it waits for a recurrence.
  if (pace.bottleneck.kind != Bottleneck::Kind::Recurrence)
    pace = {pace.cycles + missCycles, 2 * missCycles > pace.cycles
                                          ? Bottleneck{Bottleneck::Kind::Misses}
                                          : pace.bottleneck};
  else
    pace.cycles += missCycles / 2;
  cost.ii = unsigned(std::min(std::ceil(pace.cycles), double(UINT_MAX)));
  cost.bottleneck = pace.bottleneck;
  cost.dominant = cost.cycles =
      cost.trips * pace.cycles +
      cost.launches * (double(machine.launchCycles) +
                       (isHls ? std::max(depth - pace.cycles, -1.0) : 0));
  return cost;
}

Cost CostModel::priceOnCgra(const Pipeline &pipeline, bool usesSelects,
                            bool pads, double cutoff) {
  Cost cost = countTrips(pipeline);
  BodyTiming timing = timeBody(pipeline, scop, machine, usesSelects);
  Pace ports = findPaceOfPorts(pipeline, timing, scop, machine);
  // Each further branch routes all live values through it.
  unsigned routing = pads && timing.branches > 1 ? timing.branches - 1 : 0;
  unsigned copies = countCopies(pipeline);
  ports.cycles *= copies;
  auto finish = [&](Pace memory) {
    memory.cycles *= copies;
    Pace pace{double(machine.ii(copies * timing.operations) + routing)};
    pace.raise({double(machine.ii(0, copies * timing.recurrence) + routing),
                {Bottleneck::Kind::Recurrence}});
    pace.raise(ports);
    pace.raise(memory);
    cost.ii = unsigned(pace.cycles);
    cost.bottleneck = pace.bottleneck;
    cost.dominant = cost.cycles =
        machine.cycles(cost.trips, cost.ii, cost.launches);
    if (pads && (cost.ii > Machine::kMaxMappedII ||
                 timing.branches > Machine::kMaxMappedBranches))
      cost.cycles *= kPenaltyOfUnmappable;
    return cost;
  };
  if (finish({}).cycles >= cutoff || cost.trips == 0)
    return cost;

  RecurrenceQuery query{countIterationsNeeded(timing), 1, &getValues(),
                        /*wantsWorstOnly=*/true, /*forwards=*/pads};
  if (!pads) {
    query.cyclesNeeded = countCyclesNeeded(timing);
    query.ii = cost.ii;
  }
  std::vector<MemoryRecurrence> recurrences;
  Pace memory;
  for (const MemoryRecurrence &recurrence :
       findMemoryRecurrences(pipeline, timing.accesses, query, dependences)) {
    // A select and the register take the places of the load and the store, and
    // the branch around the first load is on the cycle. So are all others, once
    // they are lowered.
    unsigned cycle =
        timing.graph.findHeights()[timing.vertices[recurrence.sink]] +
        Machine::kBranchDelay + 1;
    if (recurrence.isForwarded &&
        3 * (cycle + Machine::kBranchDelay * timing.branches) / 2 <
            Machine::kMaxMappedII) {
      timing.operations += kForwardingOperations * recurrence.distance;
      timing.recurrence = std::max(timing.recurrence, cycle);
    } else {
      recurrences.push_back(recurrence);
      memory.raise({double(recurrence.leastII()),
                    {Bottleneck::Kind::Recurrence,
                     timing.accesses[recurrence.sink].access.storage}});
    }
  }
  if (!pads || recurrences.empty())
    return finish(memory);

  double rows =
      std::max(countEntries(pipeline, pipeline.loops.size() - 1), 1.0);
  Padding padding = choosePadding(recurrences, cost.trips / rows);
  cost.trips = padding.countIterations(cost.trips, rows);
  timing.operations +=
      kPaddingOperations + (timing.recurrence > 0 ? kBypassOperations : 0);
  return finish({});
}

/// The fewest outer loops after which the rest of `pipeline` can be one.
static unsigned findLaunchDepth(const Pipeline &pipeline,
                                Machine::Pipelines rule) {
  unsigned depth = pipeline.loops.size(), outer = pipeline.numOuter;
  if (rule == Machine::Pipelines::Innermost)
    return std::max(outer, depth - 1);
  for (unsigned level = outer;
       rule == Machine::Pipelines::Rectangular && level < depth; ++level)
    for (const auto *bounds :
         {&pipeline.loops[level].lower, &pipeline.loops[level].upper})
      for (const Expr &bound : *bounds)
        outer = std::max(outer, bound.depth());
  return outer;
}

SafePace CostModel::findSafePace(Pipeline pipeline) {
  pipeline.numOuter = findLaunchDepth(pipeline, machine.pipelines);
  auto findII = [&](const std::vector<int64_t> *sizes) {
    BodyTiming timing =
        timeBody(pipeline, scop, machine, /*usesSelects=*/false);
    return unsigned(std::ceil(
        findPace(pipeline, timing, machine, 1, sizes, dependences).cycles));
  };
  unsigned expected = findII(&getValues());
  SafePace pace{pipeline.numOuter, findII(nullptr)};
  while (pace.ii > expected && ++pipeline.numOuter < pipeline.loops.size())
    if (unsigned ii = findII(nullptr); ii < pace.ii)
      pace = {pipeline.numOuter, ii, /*needsLongerRows=*/true};
  return pace;
}

/// Takes out the statements between loops that become no code, so that the
/// loops around them count as perfect.
static void dropEmptySegments(std::vector<Pipeline> &pipelines,
                              const Scop &scop,
                              const std::vector<bool> &isExpanded) {
  unsigned numShared = kMaxDepth;
  for (Pipeline &pipeline : std::exchange(pipelines, {})) {
    numShared = std::min(numShared, pipeline.numShared);
    if (pipeline.isStraight() &&
        std::none_of(pipeline.body.begin(), pipeline.body.end(),
                     [&](const Pipeline::Part &part) {
                       return isCode(part.statement, scop, isExpanded);
                     }))
      continue;
    pipeline.numShared = std::exchange(numShared, kMaxDepth);
    pipelines.push_back(std::move(pipeline));
  }
}

Cost CostModel::price(std::vector<Pipeline> pipelines,
                      const std::vector<bool> &isExpanded, bool isOutput,
                      double cutoff, unsigned numOutside) {
  dropEmptySegments(pipelines, scop, isExpanded);
  // The CGRA pipeline turns guards into selects after the plan is emitted.
  bool usesSelects =
      isOutput && (request.guardOp == GuardOp::Select || request.isForCgra());
  Cost total;
  std::vector<BodyTiming> timings;
  for (Pipeline &pipeline : pipelines) {
    if (!pipeline.isStraight()) {
      pipeline.numOuter = std::clamp<unsigned>(numOutside, pipeline.numOuter,
                                               pipeline.loops.size() - 1);
      pipeline.numOuter = findLaunchDepth(pipeline, machine.pipelines);
    }
    if (!machine.isCgra())
      timings.push_back(timeBody(pipeline, scop, machine, usesSelects));
    else if (!pipeline.isStraight())
      total += priceOnCgra(pipeline, usesSelects,
                           isOutput && request.removesHazards(),
                           cutoff - total.cycles);
  }
  if (machine.isCgra())
    return total;
  std::vector<double> misses =
      findMissCycles(pipelines, timings, scop, machine, getValues());
  for (size_t k = 0; k < pipelines.size() && total.cycles < cutoff; ++k)
    total += priceOnOthers(pipelines[k], timings[k], misses[k]);
  return total;
}

Cost CostModel::ofInput() {
  return price(findSegments(scop.root, scop, {}), {}, /*isOutput=*/false);
}

Cost CostModel::ofTrees(const std::vector<Node> &trees,
                        const std::vector<bool> &isExpanded,
                        unsigned numOutside) {
  std::vector<Pipeline> pipelines;
  for (const Node &tree : trees)
    for (Pipeline &pipeline : findSegments(tree, scop, isExpanded))
      pipelines.push_back(std::move(pipeline));
  return price(std::move(pipelines), isExpanded, /*isOutput=*/true,
               kUnaffordable, numOutside);
}

Cost CostModel::ofNests(const std::vector<PerfectNest> &nests,
                        const std::vector<bool> &isExpanded) {
  std::vector<Pipeline> pipelines;
  pipelines.reserve(nests.size());
  for (const PerfectNest &perfect : nests)
    pipelines.push_back(pipelineOf(perfect, scop, isExpanded));
  dropEmptySegments(pipelines, scop, isExpanded);
  for (size_t k = 0; k < pipelines.size(); ++k)
    if (Pipeline &own = pipelines[k]; !own.isStraight())
      own.numOuter =
          std::max({own.numShared, own.entry.depth(),
                    k + 1 < pipelines.size() ? pipelines[k + 1].numShared : 0});
  return price(std::move(pipelines), isExpanded, /*isOutput=*/true);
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
  BodyTiming timing = timeBody(flat, scop, machine, /*usesSelects=*/false);
  unsigned operations = timing.operations + kOperationsPerCounter * numLoops;
  // The next iteration is found by an increment, a comparison and a select.
  unsigned stepping = 3 * machine.latencyOf(Unit::Integer) + 1;
  unsigned recurrence = std::max(timing.recurrence, stepping);
  cost.ii = std::max(
      cost.ii,
      machine.isCgra()
          ? machine.ii(operations, recurrence)
          : std::max({recurrence - 1,
                      unsigned(std::ceil(machine.cyclesToStart(operations))),
                      1U}));
  cost.launches = count(scop.enclosing);
  cost.cycles = machine.cycles(cost.trips, cost.ii, cost.launches);
  return cost;
}

Cost CostModel::of(const PerfectNest &perfect,
                   const std::vector<bool> &isExpanded, double cutoff) {
  return price({pipelineOf(perfect, scop, isExpanded)}, isExpanded,
               /*isOutput=*/true, cutoff);
}

double CostModel::countElements(const Expansion &expansion) {
  double elements = 1;
  for (const Expansion::Dimension &dimension : expansion.dimensions)
    elements *= double(dimension.size.evaluate({}, getValues()));
  return elements;
}

double CostModel::cyclesOf(const Expansion &expansion) {
  // Block RAM is there from the start.
  return machine.kind == Machine::Kind::Hls
             ? 0
             : count(scop.enclosing) *
                   machine.cycles(countElements(expansion), 1, 1);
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
        Cost total = model.ofNests(nests, markExpanded(scop, arrays));
        for (const Expansion &array : arrays) {
          total.cycles += model.cyclesOf(array);
          total.scratchBytes +=
              model.countElements(array) * scop.storages[array.storage].bytes;
        }
        return total;
      });
}
