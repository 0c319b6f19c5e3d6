#include "Targets/Cgra/Price.h"

#include "Analysis/Effects.h"
#include "Build/Scratch.h"
#include "Cost/Datapaths.h"
#include "Targets/Cgra/LoweredBody.h"
#include "polyhedral/Cost/Machine.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Almost any schedule is better than none.
static constexpr double kPenaltyOfNoSchedule = 8;

Price polyperfect::priceOnHost(Operation *op, double runs) {
  // A call is part of its launch.
  double cycles = isa<CallOpInterface, FunctionOpInterface>(op)
                      ? 0
                      : runs * countOperations(op, /*hoists=*/false);
  return {{cycles}, cycles};
}

/// The interval that the busiest memref of `loop` needs.
static double findPaceOfPorts(AffineForOp loop, const poly::Machine &machine) {
  DenseMap<Value, unsigned> accesses;
  unsigned most = 0;
  for (Operation *op : listAccesses(loop))
    most = std::max(most, ++accesses[asElementAccess(op)->memref]);
  return machine.ports == 0 ? 0 : std::ceil(most / double(machine.ports));
}

static Price priceNest(AffineForOp root, const HostSamples &runs,
                       const poly::Machine &machine) {
  using Kind = poly::Bottleneck::Kind;
  SmallVector<AffineForOp> band;
  getPerfectlyNestedLoops(band, root);
  LoweredBody body = lowerBody(band.back(), machine);
  double ofPorts = findPaceOfPorts(band.back(), machine);
  double pace = std::max(body.findPace(machine), ofPorts);
  Price price;
  poly::Cost &cost = price.cost;
  cost.trips = runs.countIterations(band);
  cost.launches = runs.countRuns();
  cost.ii = unsigned(std::lround(pace));
  cost.dominant = cost.cycles =
      machine.cycles(cost.trips, cost.ii, cost.launches);
  cost.bottleneck.kind =
      pace == machine.paceOfRoutes(body.routes, body.branches) ? Kind::Size
      : pace == ofPorts                                        ? Kind::Ports
                        : Kind::Recurrence;
  // A kernel has other names than its host.
  cost.bottleneck.name = "an array";
  price.mayMap = cost.ii <= poly::Machine::kMaxMappedII &&
                 body.branches <= poly::Machine::kMaxMappedBranches;
  price.rank = (cost.cycles + cost.trips * (pace - cost.ii)) *
               (price.mayMap ? 1 : kPenaltyOfNoSchedule);
  return price;
}

/// The bytes that `alloc` takes, if it is scratch. What varies is nominal.
static double countScratchBytes(memref::AllocOp alloc,
                                const poly::Machine &machine) {
  if (!alloc || !alloc->hasAttr(kManualDeallocation))
    return 0;
  Type element = alloc.getType().getElementType();
  double bytes = element.isIntOrFloat()
                     ? std::ceil(element.getIntOrFloatBitWidth() / 8.0)
                     : 8;
  for (int64_t size : alloc.getType().getShape())
    bytes *= ShapedType::isDynamic(size) ? double(machine.nominalSize)
                                         : double(size);
  return bytes;
}

Price polyperfect::priceFinished(Operation *op, const HostSamples &runs,
                                 const NestRequest &request) {
  if (auto root = dyn_cast<AffineForOp>(op))
    return priceNest(root, runs, request.machine);
  Price price = priceOnHost(op, runs.countRuns());
  price.cost.scratchBytes =
      countScratchBytes(dyn_cast<memref::AllocOp>(op), request.machine);
  for (Region &region : op->getRegions()) {
    HostSamples inside = runs.enter(region);
    for (Operation &inner : region.getOps())
      price += priceFinished(&inner, inside, request);
  }
  return price;
}
