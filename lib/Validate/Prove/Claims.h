// An attribute may claim that the iterations of a loop are independent, and a
// later compiler may rely on that.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_CLAIMS_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_CLAIMS_H

#include "Validate/Prove/ValueEquality.h"

namespace polyperfect::validate {

/// Throws an `Obstacle` if a loop of `after` with such a claim may carry a
/// dependence that the original does not deny. `pairs` are the effects and the
/// reads that have a counterpart.
void checkClaims(const Program &before, const Program &after,
                 llvm::ArrayRef<Pair> pairs);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_CLAIMS_H
