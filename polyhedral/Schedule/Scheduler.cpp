#include "polyhedral/Schedule/Scheduler.h"

#include "polyhedral/Schedule/SymbolicSizes.h"
#include "polyhedral/Schedule/TreeOfTimes.h"

#include <isl/schedule.h>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Larger skews and shifts leave most of a perfect nest's iterations idle.
static constexpr int kMaxCoefficient = 4, kMaxConstantTerm = 8;

/// The scheduler's tableau has columns for each statement and rows for each
/// piece of a dependence, and isl counts a pivot as one operation whatever its
/// size. So each pair of a statement and a piece is charged as this many.
static constexpr uint64_t kOperationsPerPair = 2000;

isl::schedule poly::computeSchedule(IslScop &scop) {
  const IslContext &isl = scop.getIsl();
  isl_ctx *context = isl.get().get();
  isl_options_set_schedule_max_coefficient(context, kMaxCoefficient);
  isl_options_set_schedule_max_constant_term(context, kMaxConstantTerm);
  isl_options_set_schedule_maximize_band_depth(context, 1);

  isl::union_map direct = scop.getDependenceMap();
  uint64_t numPieces = 0;
  direct.foreach_map(
      [&](const isl::map &map) { numPieces += map.n_basic_map(); });
  isl.charge(numPieces * scop.getScop().actions.size() * kOperationsPerPair);

  isl::union_map instances = isl::union_map::from_domain(scop.getDomain());
  SymbolicSizes sizes(isl, direct.unite(instances));
  isl::union_set domain = sizes.generalize(instances).domain();
  isl::union_map dependences =
      sizes.generalize(direct).intersect_domain(domain).intersect_range(domain);
  isl::schedule_constraints constraints =
      isl::schedule_constraints::on_domain(domain)
          .set_context(scop.getContext())
          .set_validity(dependences)
          .set_proximity(dependences);
  isl_schedule *found =
      isl_schedule_constraints_compute_schedule(constraints.release());
  // isl reports that there is no affine schedule as an error.
  if (!found && !isl.isQuotaSpent())
    throw Refusal("isl's scheduler found no schedule");
  return treeOfTimes(isl, sizes.specialize(isl.manage(found).map())
                              .intersect_domain(scop.getDomain()));
}
