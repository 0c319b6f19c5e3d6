#include "Targets/Cgra/Slowdown.h"

#include "Forms/BandModel.h"
#include "Targets/Cgra/Predication.h"
#include "Targets/Finishing.h"
#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Cost/Machine.h"
#include "polyhedral/Cost/Waste.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Iterations for each one that has work. A processor is far quicker than that.
static constexpr double kMaxSlowdown = 250;
/// A short nest does no harm at any such ratio.
static constexpr double kManyTrips = 1 << 22;
static constexpr double kSamplesOfSlowdown = 4096;

/// The iterations of a band that meet `where`, at the nominal size; or 0.
static double countNominal(const BandModel &band,
                           const poly::Condition &where) try {
  const poly::Scop &scop = band.getModel()->scop;
  return poly::countIterations(band.getLoops(), where,
                               poly::nominalInputs(scop), kSamplesOfSlowdown);
} catch (const poly::Overflow &) {
  return 0;
}

SlowdownCheck::SlowdownCheck(ModelledBand &band) {
  // No guessed size may decline a nest.
  if (!llvm::all_of(
          band.loops,
          [](AffineForOp loop) { return loop.hasConstantBounds(); }) ||
      !mayGainFromPromise(band.loops.front(), band.request))
    return;
  BandModel &model = band.getModel();
  for (const BandAccess &access : model.getAccesses())
    if (access.instances)
      busy =
          std::max(busy, countNominal(model, access.instances->domain &
                                                 access.modelled->condition));
}

void SlowdownCheck::verify(ModelledBand &form) const {
  if (busy == 0 ||
      countBranches(form.loops.back()) <= poly::Machine::kMaxMappedBranches)
    return;
  BandModel &model = form.getModel();
  double trips = model.getModel() ? countNominal(model, {}) : 0;
  double slowdown = trips / busy;
  if (trips > kManyTrips && slowdown > kMaxSlowdown)
    throw Obstacle{
        form.loops.front().getLoc(),
        "to keep its dependences through memory, this nest would run " +
            poly::formatFactor(slowdown) +
            " times as many iterations, in a body that is unlikely to map; "
            "give distinct-args if the arguments never overlap, or "
            "memory-hazards=warn if the mapper orders memory itself"};
}
