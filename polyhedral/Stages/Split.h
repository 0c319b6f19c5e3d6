#ifndef POLYPERFECT_POLYHEDRAL_STAGES_SPLIT_H
#define POLYPERFECT_POLYHEDRAL_STAGES_SPLIT_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/Band.h"

namespace polyperfect::poly {

/// Gives the orphans of `band` bands of their own, which end above the loop
/// that is empty for them. Returns the bands in the order in which they run.
///
/// A part goes wholly before or wholly after the rest, and only if no
/// dependence points the other way. Orphans that cannot move stay, for `widen`.
std::vector<Band> splitOrphans(Band band, Dependences &dependences,
                               Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_SPLIT_H
