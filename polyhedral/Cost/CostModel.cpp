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
/// A CGRA mapper often finds no mapping for a body beyond these. Such a form
/// is made dearer, so that it is chosen only if there is no other.
static constexpr unsigned kMaxMappedInterval = 20, kMaxMappedBranches = 4;
static constexpr double kPenaltyOfUnmappable = 2;
/// A flattened loop compares, increments and selects each counter.
static constexpr unsigned kOperationsPerCounter = 4;

unsigned poly::safeInterval(const BodyTiming &timing, const Machine &machine,
                            bool isPadded) {
  return machine.leastInterval(timing.operations +
                                   (isPadded ? kPaddingOperations : 0),
                               timing.recurrence);
}

Padding poly::choosePadding(const std::vector<MemoryRecurrence> &recurrences,
                            const BodyTiming &timing, const Machine &machine,
                            double rowLength) {
  if (recurrences.empty())
    return {};
  // The guard may raise the interval.
  Padding padding = choosePadding(
      recurrences, safeInterval(timing, machine, true), rowLength);
  if (!padding.isNeeded())
    padding = choosePadding(recurrences, safeInterval(timing, machine, false),
                            rowLength);
  return padding;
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
  auto finish = [&](unsigned leastInterval) {
    cost.interval = std::max(
        leastInterval,
        machine.interval(timing.operations, timing.recurrence) + routing);
    cost.cycles = machine.cycles(cost.trips, cost.interval, cost.launches);
    if (pads && (cost.interval > kMaxMappedInterval ||
                 timing.branches > kMaxMappedBranches))
      cost.cycles *= kPenaltyOfUnmappable;
    return cost;
  };
  if (finish(1).cycles >= cutoff || cost.trips == 0)
    return cost;

  RecurrenceQuery query{cost.interval, &getValues(), /*wantsWorstOnly=*/true};
  if (pads) {
    query.interval = safeInterval(timing, machine, /*isPadded=*/false);
    query.forwards = true;
    query.storeSlack = Machine::storeSlack(timing.branches);
  }
  std::vector<MemoryRecurrence> recurrences;
  unsigned leastInterval = 1;
  for (const MemoryRecurrence &recurrence :
       findMemoryRecurrences(pipeline, timing, query, dependences)) {
    if (!recurrence.isForwarded) {
      recurrences.push_back(recurrence);
      leastInterval = std::max(leastInterval, recurrence.leastInterval());
      continue;
    }
    // A select and the register take the places of the load and the store, and
    // the branch around the first load is on the cycle.
    timing.operations += kForwardingOperations;
    timing.recurrence =
        std::max(timing.recurrence, timing.accesses[recurrence.sink].height +
                                        Machine::kBranchDelay + 1);
  }
  if (!pads || recurrences.empty())
    return finish(leastInterval);

  double rows = std::max(countEntries(pipeline.loops.size() - 1), 1.0);
  Padding padding =
      choosePadding(recurrences, timing, machine, cost.trips / rows);
  cost.trips = (cost.trips + rows * padding.perRow) * padding.factor;
  if (padding.isNeeded())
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
  cost.interval = std::max(
      cost.interval,
      machine.interval(timing.operations + kOperationsPerCounter * numLoops,
                       std::max(timing.recurrence, stepping)));
  cost.launches = count(scop.enclosing);
  cost.cycles = machine.cycles(cost.trips, cost.interval, cost.launches);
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
