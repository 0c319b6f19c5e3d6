#include "Targets/Cgra/Price.h"

#include "Cost/Datapaths.h"
#include "Targets/Cgra/LoweredBody.h"
#include "Targets/Cgra/Predication.h"
#include "polyhedral/Cost/Machine.h"

#include "mlir/Dialect/Affine/LoopUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Almost any schedule is better than none.
static constexpr double kPenaltyOfNoSchedule = 8;

Price polyperfect::priceOnHost(Operation *op, double runs) {
  // A call is part of its launch.
  double cycles = isa<CallOpInterface, FunctionOpInterface>(op)
                      ? 0
                      : runs * countOperations(op);
  return {{cycles}, cycles};
}

static Price priceNest(AffineForOp root, const HostSamples &runs,
                       const NestRequest &request) {
  SmallVector<AffineForOp> band;
  getPerfectlyNestedLoops(band, root);
  LoweredBody body = lowerBody(band.back());
  const poly::Machine &machine = request.machine;
  poly::Cost cost;
  cost.trips = runs.countIterations(band);
  cost.launches = runs.countRuns();
  cost.ii = machine.iiOfLowered(body.operations, body.recurrence);
  cost.cycles = machine.cycles(cost.trips, cost.ii, cost.launches);
  bool mayMap = cost.ii <= poly::Machine::kMaxMappedII &&
                countBranches(band.back()) <= poly::Machine::kMaxMappedBranches;
  return {cost, cost.cycles * (mayMap ? 1 : kPenaltyOfNoSchedule)};
}

Price polyperfect::priceFinished(Operation *op, const HostSamples &runs,
                                 const NestRequest &request) {
  if (auto root = dyn_cast<AffineForOp>(op))
    return priceNest(root, runs, request);
  Price price = priceOnHost(op, runs.countRuns());
  for (Region &region : op->getRegions()) {
    HostSamples inside = runs.enter(region);
    for (Operation &inner : region.getOps())
      price += priceFinished(&inner, inside, request);
  }
  return price;
}
