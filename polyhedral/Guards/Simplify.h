#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_SIMPLIFY_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_SIMPLIFY_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// A condition that agrees with `guard` wherever `known` holds, in which no
/// constraint is implied by `known` and the others. Unless `guard`
/// `mayBeEmpty`, that question is saved.
Condition dropRedundant(const Condition &guard, const Condition &known,
                        Prover &prover, bool mayBeEmpty = true);

/// The same, but tests that can only just hold are also folded into one.
/// `known` must imply the bounds of `loops`.
Condition simplify(const Condition &guard, const Condition &known,
                   const Loops &loops, Prover &prover, bool mayBeEmpty = true);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_SIMPLIFY_H
