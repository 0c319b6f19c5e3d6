#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_INDEXWIDTH_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_INDEXWIDTH_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// If the index of `scop` has fewer than 64 bits, throws `Overflow` unless the
/// bounds, the guards and the derived parameters of `perfect` are proved to fit
/// in it. Real sizes fill such an index, so a parameter may have any value;
/// only the input's own bounds are taken to fit, where the input evaluates
/// them.
void checkIndexWidth(const PerfectNest &perfect, const Scop &scop,
                     Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_INDEXWIDTH_H
