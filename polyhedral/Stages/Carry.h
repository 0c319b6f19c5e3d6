#ifndef POLYPERFECT_POLYHEDRAL_STAGES_CARRY_H
#define POLYPERFECT_POLYHEDRAL_STAGES_CARRY_H

#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// The registers that a statement of `perfect` may read in a later iteration
/// than the one that wrote them, in the order of their numbers.
std::vector<Carried> findCarried(const PerfectNest &perfect, const Scop &scop,
                                 const std::vector<bool> &isExpanded);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_CARRY_H
