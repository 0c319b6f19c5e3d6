#include "polyhedral/Analysis/CostModel.h"

#include "polyhedral/Analysis/Estimate.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// The points of an iteration space that one count visits.
static constexpr double kSamplesPerCount = 256;
/// Padding adds a comparison and a branch to the body.
static constexpr unsigned kPaddingOperations = 2;
/// Forwarding adds a comparison, a branch around the load, and a select.
static constexpr unsigned kForwardingOperations = 3;
/// A flattened loop compares, increments and selects each counter.
static constexpr unsigned kOperationsPerCounter = 4;

unsigned poly::safeInterval(const BodyTiming &timing, const Machine &machine,
                            bool isPadded) {
  return machine.interval(timing.operations +
                              (isPadded ? kPaddingOperations : 0),
                          isPadded ? 0 : timing.recurrence);
}

Padding poly::choosePadding(const std::vector<MemoryRecurrence> &recurrences,
                            const BodyTiming &timing, const Machine &machine,
                            double rowLength) {
  if (recurrences.empty())
    return {};
  // The guard delays the whole body, and may raise the interval.
  std::vector<MemoryRecurrence> guarded = recurrences;
  for (MemoryRecurrence &recurrence : guarded)
    recurrence.cycles += Machine::latency(1);
  Padding padding =
      choosePadding(guarded, safeInterval(timing, machine, true), rowLength);
  if (!padding.isNeeded())
    padding = choosePadding(recurrences, safeInterval(timing, machine, false),
                            rowLength);
  return padding;
}

CostModel::CostModel(const PerfectionOptions &options, Dependences &dependences)
    : options(options), scop(dependences.getScop()), dependences(dependences),
      machine(options) {}

const std::vector<int64_t> &CostModel::getValues() {
  const Parameters &parameters = dependences.getProver().getParameters();
  if (values.size() != parameters.size())
    values = parameters.evaluate(nominalInputs(scop));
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
  cost.trips = count(pipeline.loops, pipeline.entry);
  cost.launches = countEntries(pipeline.numOuter);
  BodyTiming timing = timeBody(pipeline, scop, usesSelects);
  cost.interval = machine.interval(timing.operations, timing.recurrence);
  cost.cycles = machine.cycles(cost.trips, cost.interval, cost.launches);
  if (cost.cycles >= cutoff || cost.trips == 0)
    return cost;

  std::vector<MemoryRecurrence> recurrences;
  for (const MemoryRecurrence &recurrence : findMemoryRecurrences(
           pipeline, timing,
           {cost.interval, &getValues(), /*wantsWorstOnly=*/true,
            /*forwards=*/pads},
           dependences)) {
    if (!recurrence.isForwarded) {
      recurrences.push_back(recurrence);
      continue;
    }
    // A select and the register take the places of the load and the store.
    timing.operations += kForwardingOperations;
    timing.recurrence = std::max(timing.recurrence,
                                 timing.accesses[recurrence.sink].height + 1);
    cost.interval = machine.interval(timing.operations, timing.recurrence);
  }
  if (pads && !recurrences.empty()) {
    double rows = std::max(countEntries(pipeline.loops.size() - 1), 1.0);
    Padding padding =
        choosePadding(recurrences, timing, machine, cost.trips / rows);
    cost.trips = (cost.trips + rows * padding.perRow) * padding.factor;
    if (padding.isNeeded())
      cost.interval =
          machine.interval(timing.operations + kPaddingOperations,
                           timing.recurrence + (timing.recurrence > 0));
  } else {
    for (const MemoryRecurrence &recurrence : recurrences)
      cost.interval = std::max(cost.interval, recurrence.leastInterval());
  }
  cost.cycles = machine.cycles(cost.trips, cost.interval, cost.launches);
  return cost;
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
  return price(pipelineOf(perfect, scop, isExpanded, options.carry),
               options.guardOp == GuardOp::Select || options.memoryHazards,
               options.memoryHazards == MemoryHazards::Remove, cutoff);
}

double CostModel::cyclesOf(const Expansion &expansion) {
  double elements = 1;
  for (const Expansion::Dimension &dimension : expansion.dimensions)
    elements *= double(dimension.size.evaluate({}, getValues()));
  return count(scop.enclosing) * machine.cycles(elements, 1, 1);
}
