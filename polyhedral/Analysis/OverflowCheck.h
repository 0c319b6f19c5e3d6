#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_OVERFLOWCHECK_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_OVERFLOWCHECK_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Throws `Overflow` if `perfect` has a constant near the limits of 64 bits or
/// a far parameter, and a bound, a guard or a derived parameter might then
/// leave that range. Other parameters are taken to stay within 2^62. It also
/// throws if one is multiplied by far more than anything in `input` does.
void checkOverflow(const PerfectNest &perfect, const Scop &input,
                   const Parameters &parameters);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_OVERFLOWCHECK_H
