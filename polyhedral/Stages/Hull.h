#ifndef POLYPERFECT_POLYHEDRAL_STAGES_HULL_H
#define POLYPERFECT_POLYHEDRAL_STAGES_HULL_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Band.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// Gives the loops of `band` the bounds that `request` asks for, with room for
/// every statement. `hasInputLoops` tells whether each loop is one of the
/// input's, so that a promise about those holds for it. Returns the loops that
/// were widened, as they were. `isTight` is as for `widen`.
Loops makeHull(Band &band, const Request &request, bool hasInputLoops,
               Prover &prover, bool isTight = false);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_HULL_H
