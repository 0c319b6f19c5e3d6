#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_CHECKGUARDS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_CHECKGUARDS_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Has isl check the guards of `perfect` against its schedule `tree`. Of the
/// iterations of the loops, the tests that lead to a block must let in all of
/// its domain, and nothing else but where it may run again. `prover` only
/// supplies what is known of the parameters, and suggests the cases to tell
/// apart.
///
/// Throws an `InternalError` if they do not, and what isl throws.
void checkGuards(const IslContext &isl, const isl::schedule &tree,
                 const PerfectNest &perfect, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_CHECKGUARDS_H
