#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H

#include "polyhedral/Guards/Strategies.h"
#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// Sets the guard of each block of `perfect`, the body and the log.
///
/// `perfect` is a schedule tree of one band over one sequence, in closed form.
/// The band gives the hull, and each filter the domain of its block. Every
/// guard is checked against those two, whichever strategy chose it. A search or
/// a strategy from outside has a budget of its own.
void deriveGuards(PerfectNest &perfect, const Request &request, Prover &prover);

/// The constraints in the body of `perfect` before any search.
unsigned countConstraintsUnsearched(PerfectNest perfect, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
