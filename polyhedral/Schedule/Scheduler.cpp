#include "polyhedral/Schedule/Scheduler.h"

#include <isl/schedule.h>

using namespace polyperfect;
using namespace polyperfect::poly;

/// Without these limits, loops of a fixed size are skewed or shifted by that
/// size, which puts them one after the other in a single loop.
static constexpr int kMaxCoefficient = 4, kMaxConstantTerm = 8;

isl::schedule poly::computeSchedule(IslScop &scop) {
  isl_ctx *context = scop.getIsl().get().get();
  isl_options_set_schedule_max_coefficient(context, kMaxCoefficient);
  isl_options_set_schedule_max_constant_term(context, kMaxConstantTerm);
  isl_options_set_schedule_maximize_band_depth(context, 1);
  isl::union_map dependences = scop.getDependenceMap();
  isl::schedule_constraints constraints =
      isl::schedule_constraints::on_domain(scop.getDomain())
          .set_context(scop.getContext())
          .set_validity(dependences)
          .set_proximity(dependences)
          .set_coincidence(dependences);
  isl_schedule *found =
      isl_schedule_constraints_compute_schedule(constraints.release());
  // isl reports that there is no affine schedule as an error.
  if (!found && !scop.getIsl().isQuotaSpent())
    throw Refusal("isl's scheduler found no schedule");
  return scop.getIsl().manage(found);
}
