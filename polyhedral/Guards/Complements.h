#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_COMPLEMENTS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_COMPLEMENTS_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Where two neighbouring guards have constraints that are complements only as
/// far as `known` holds, writes one as the negation of the other, so that it
/// can become an `else`. Concatenation leaves such pairs: `j < n` and `j >=
/// max(0, n)`, for a `j` that is never negative.
void alignComplements(std::vector<Block> &blocks, const Condition &known,
                      Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_COMPLEMENTS_H
