#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H

#include "polyhedral/Guards/Strategies.h"
#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// Proposes a guard for each block of `perfect`, and sets the body and the log.
/// `checkGuards` has the last word. A search or a strategy from outside has a
/// quota of its own.
void deriveGuards(PerfectNest &perfect, const Request &request, Prover &prover);

/// The constraints in the body of `perfect` before any search.
unsigned countConstraintsUnsearched(PerfectNest perfect, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
