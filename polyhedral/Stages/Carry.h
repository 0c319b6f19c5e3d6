// How values get from one iteration of a perfect nest to a later one.
//
// Nothing may stand between the loops of a perfect nest. So a register that
// `carry` puts in memory cannot get its first value on the way into a loop, as
// an `iter_arg` does. Its start becomes an ordinary prologue, which is embedded
// and guarded like any other.
#ifndef POLYPERFECT_POLYHEDRAL_STAGES_CARRY_H
#define POLYPERFECT_POLYHEDRAL_STAGES_CARRY_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// Whether the target does not start `iter_args` afresh in each run of the
/// innermost loop, as a CGRA does not. The body must then do that.
inline bool restartsInBody(const Request &request) {
  return request.isForCgra();
}

/// Turns the starts of `band` that `request` do not allow on entry into
/// prologues. The band must be widened afterwards. If `empty-loops=keep`
/// forbids that, it is left as it was, and its starts keep their registers in
/// `iter_args`.
void sinkStarts(Band &band, const Scop &scop, const Request &request,
                Prover &prover);

/// Sets `carried`, `escaping` and `restartsInBody` of `perfect`, and gives
/// `scratch` to the registers that `request.carry` does not allow in
/// `iter_args`.
void planCarrying(PerfectNest &perfect, const Scop &scop,
                  const std::vector<bool> &isExpanded, const Request &request,
                  Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_CARRY_H
