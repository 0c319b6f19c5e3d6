#ifndef POLYPERFECT_POLYHEDRAL_STAGES_EMBED_H
#define POLYPERFECT_POLYHEDRAL_STAGES_EMBED_H

#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Extends every statement of `band`, which must have no orphans, to the full
/// depth: a prologue to the first iteration of the loops below it, an epilogue
/// to the last. Nothing inside those loops runs before the first or after the
/// last, so the order is kept, and no dependence test is needed.
///
/// `mayRunAgain` tells, for each statement, whether it is allowed in the other
/// iterations too; it may be empty. The blocks have no guards yet.
PerfectNest embed(Band band, const Scop &scop,
                  const std::vector<bool> &mayRunAgain);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_EMBED_H
