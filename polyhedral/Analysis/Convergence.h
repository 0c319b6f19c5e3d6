#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_CONVERGENCE_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_CONVERGENCE_H

#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Throws a `Refusal` unless each convergent statement runs in every iteration
/// of `perfect`. Under a guard, threads might reach it in different iterations.
void checkConvergence(const PerfectNest &perfect, const Scop &scop);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_CONVERGENCE_H
