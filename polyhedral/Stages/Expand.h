#ifndef POLYPERFECT_POLYHEDRAL_STAGES_EXPAND_H
#define POLYPERFECT_POLYHEDRAL_STAGES_EXPAND_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Schedule.h"

namespace polyperfect::poly {

/// An array for `storage`, with an element for each iteration of those of
/// `loops` that follow the first `numEnclosing`.
Expansion expandScalar(unsigned storage, const Loops &loops,
                       unsigned numEnclosing, Prover &prover);

/// Makes the scalar `storage` a plain buffer of `scop`, with a cell for each
/// iteration of its scope.
void turnIntoArray(unsigned storage, Scop &scop);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_EXPAND_H
