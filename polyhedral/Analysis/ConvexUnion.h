#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_CONVEXUNION_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_CONVEXUNION_H

#include "polyhedral/Isl/Prover.h"

namespace polyperfect::poly {

/// A conjunction that holds exactly where one of `parts` does, as far as
/// `known` holds. It is made of the sides of the parts, so nothing is found for
/// a union that needs another.
std::optional<Condition> findConvexUnion(const std::vector<Condition> &parts,
                                         const Condition &known,
                                         Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_CONVEXUNION_H
